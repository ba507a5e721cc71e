package tools

import (
	"context"
	"fmt"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/sync"
)

var purgeTool = writing(Tool{
	Name:        "purge_tombstones",
	Description: "Remove deleted entities for good. Their events stay in the audit trail.",
	Destroys:    true,
	Params: []Param{
		{Name: "olderThan", Type: "string", Description: "A time, or a duration such as 7d; 0s for all; default audit.retentionDays"},
		workspaceParam,
	},
}, purge)

type purgeReply struct {
	Purged        int    `json:"purged"`
	Remaining     int    `json:"remaining"`
	DeletedBefore string `json:"deletedBefore"`
}

func purge(ctx context.Context, engine *sync.Engine, args struct{ OlderThan, WorkspaceID string }) (any, error) {
	if args.OlderThan == "" {
		days := engine.Config().Audit.RetentionDays
		if days == 0 {
			return nil, problemf(reasonArguments, "audit.retentionDays is 0, which keeps everything; pass olderThan to say what may go")
		}
		args.OlderThan = fmt.Sprintf("%dd", days)
	}
	before, err := parseMoment("olderThan", args.OlderThan, time.Now())
	if err != nil {
		return nil, err
	}
	reply := purgeReply{DeletedBefore: db.Timestamp(before)}
	err = engine.Exclusive(ctx, func(tx *db.Tx) error {
		if err := checkWorkspace(tx.Workspaces(), args.WorkspaceID); err != nil {
			return err
		}
		reply.Purged = tx.Purge(before)
		reply.Remaining = tx.Counts().Tombstoned
		return nil
	})
	return reply, err
}
