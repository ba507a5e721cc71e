package sync_test

import "testing"

// schemaKinds are migrations, dumps, models, and the code and queries that use their tables.
var schemaKinds = []kind{
	{path: "«db¦other»/«1¦2¦10»_$file«¦.up¦.down».sql", lines: []string{
		"CREATE TABLE $table (id int, $column text);",
		"ALTER TABLE $table «ADD $column int¦DROP $column¦RENAME $column TO $column¦RENAME TO $table»;",
		"DROP TABLE $table« CASCADE¦»;",
		"CREATE VIEW $table AS SELECT «*¦$column» FROM $table;",
		"-- +goose Down",
	}},
	{path: "«schema¦src/$file».sql", lines: []string{
		"CREATE TABLE $table ($column int REFERENCES $table (id));",
		"-- name: $class :many\nSELECT «*¦$column¦t.$column» FROM $table t«¦, $table»;",
	}},
	{path: "prisma/$file.prisma", lines: []string{"model $table {\n  id Int\n  $column «String¦$table»\n}"}},
	{path: "src/$file.ts", lines: []string{
		"import { PrismaClient } from '@prisma/client'\nnew PrismaClient().$table.findMany({ where: { $column: 1 } })",
		"import { pgTable } from 'drizzle-orm'\nexport const $value = pgTable('$table', { $column: text() })",
		"import { Entity } from 'typeorm'\n@Entity('$table') export class $class« extends $class¦» { @Column() $column: string }",
		"export const $value = () => `select $column from $table ` + x",
		"readFileSync('src/$file.sql')",
	}},
	{path: "src/«models¦$file¦migrations/0001_a».py", lines: []string{
		"from django.db import models\nclass $class(models.Model):\n  $column = models.«TextField()¦ForeignKey('$class')»",
		"import sqlalchemy\nclass $class($class):\n  __tablename__ = '$table'\n  $column = Column(Integer)",
		"from models import *\n$class.objects.filter(«name¦name__role»=1)",
		"migrations.AddField()",
	}},
}

func init() {
	vocabulary["table"] = []string{"users", "teams", "posts"}
	vocabulary["column"] = []string{"name", "role", "rank"}
}

func TestTheLiveGraphOfSchemasEqualsAFreshIndex(t *testing.T) {
	keepsEqualToAFreshIndex(t, schemaKinds)
}
