package plugin

import "os/exec"

func ownGroup(*exec.Cmd) {}

// kill leaves what the plug-in started to end with its stdin.
func kill(command *exec.Cmd) { _ = command.Process.Kill() }
