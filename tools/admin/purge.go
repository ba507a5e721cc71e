package admin

import (
	"context"
	"fmt"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var PurgeTool = call.Writing(call.Tool{
	Name:        "purge_tombstones",
	Description: "Remove deleted entities for good. Events stay.",
	Destroys:    true,
	Params: []call.Param{
		{
			Name:        "olderThan",
			Type:        "string",
			Description: "A time or duration; 0s for all",
		},
		call.WorkspaceParam,
	},
}, purge)

type purgeReply struct {
	Purged        int    `json:"purged"`
	Remaining     int    `json:"remaining"`
	DeletedBefore string `json:"deletedBefore"`
}

func purge(
	ctx context.Context,
	engine *call.Workspace,
	args struct{ OlderThan, WorkspaceID string },
) (call.Answer, error) {
	if args.OlderThan == "" {
		days := engine.Config().Audit.RetentionDays
		if days == 0 {
			return nil, call.Problemf(
				call.ReasonArguments,
				"audit.retentionDays is 0, which keeps everything; pass olderThan to say what may go",
			)
		}
		args.OlderThan = fmt.Sprintf("%dd", days)
	}
	before, err := call.ParseMoment("olderThan", args.OlderThan, time.Now())
	if err != nil {
		return nil, err
	}
	reply := purgeReply{DeletedBefore: db.Timestamp(before)}
	err = engine.Exclusive(ctx, func(tx *db.Tx) error {
		if err := call.CheckWorkspace(tx.Workspaces(), args.WorkspaceID); err != nil {
			return err
		}
		reply.Purged = tx.Purge(before)
		reply.Remaining = tx.Counts().Tombstoned
		return nil
	})
	return reply, err
}
