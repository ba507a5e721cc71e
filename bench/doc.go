// Package bench measures the speed and the reliability of the built program on real trees.
// Nothing in it runs in the ordinary tests. docs/performance.md and docs/reliability.md give the commands.
package bench
