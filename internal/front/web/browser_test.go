//go:build unix

package web_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// browser is one tab of headless Chromium, driven by its DevTools protocol over a pair of pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	// requested holds the address of everything that the tab loaded, and complaints what it logged.
	requested, complaints []string
}

func startBrowser(t *testing.T) *browser {
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not installed")
	}
	theirIn, commands, err := os.Pipe()
	kbtest.Must(t, err)
	replies, theirOut, err := os.Pipe()
	kbtest.Must(t, err)
	home := kbtest.TempDir(t)
	command := exec.Command(
		"chromium",
		"--headless",
		"--remote-debugging-pipe",
		"--user-data-dir="+home,
		"--window-size=1100,800",
		"--disable-gpu",
		"--disable-dev-shm-usage",
		"--disable-background-networking",
		"--disable-component-update",
		"--no-first-run",
		"--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	)
	if os.Geteuid() == 0 { // it refuses to start as root otherwise
		command.Args = append(command.Args, "--no-sandbox")
	}
	command.Env = append(os.Environ(), "HOME="+home)
	command.ExtraFiles = []*os.File{theirIn, theirOut}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	kbtest.Must(
		t,
		errors.Join(
			command.Start(),
			theirIn.Close(),
			theirOut.Close(),
			replies.SetReadDeadline(time.Now().Add(3*time.Minute)),
		),
	)
	t.Cleanup(func() {
		kbtest.Must(t, errors.Join(syscall.Kill(-command.Process.Pid, syscall.SIGKILL), commands.Close(), replies.Close()))
		_ = command.Wait() // it reports the signal
	})
	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	target := b.send("Target.createTarget", `{"url":"about:blank"}`).TargetID
	b.session = b.send("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, target)).SessionID
	b.send("Network.enable", `{}`)
	b.send("Log.enable", `{}`)
	b.send("Emulation.setFocusEmulationEnabled", `{"enabled":true}`)
	return b
}

type result struct {
	TargetID, SessionID string
	Result              struct{ Value any }
}

func (b *browser) send(method, params string) result {
	b.t.Helper()
	b.lastID++
	session := ""
	if b.session != "" {
		session = fmt.Sprintf(`"sessionId":%q,`, b.session)
	}
	_, err := fmt.Fprintf(b.commands, `{"id":%d,%s"method":%q,"params":%s}`+"\x00", b.lastID, session, method, params)
	for kbtest.Must(b.t, err); ; {
		line, err := b.replies.ReadBytes(0)
		kbtest.Must(b.t, err)
		var message struct {
			ID     int
			Method string
			Result result
			Error  struct{ Message string }
			Params struct {
				Request struct{ URL string }
				Entry   struct{ Text string }
			}
		}
		kbtest.Must(b.t, json.Unmarshal(line[:len(line)-1], &message))
		switch {
		case message.Method == "Network.requestWillBeSent":
			b.requested = append(b.requested, message.Params.Request.URL)
		case message.Method == "Log.entryAdded":
			b.complaints = append(b.complaints, message.Params.Entry.Text)
		case message.ID == b.lastID && message.Error.Message != "" && method != "Runtime.evaluate": // which fails between two pages
			b.t.Fatalf("%s: %s", method, message.Error.Message)
		case message.ID == b.lastID:
			return message.Result
		}
	}
}

func (b *browser) value(expression string) any {
	return b.send("Runtime.evaluate", fmt.Sprintf(`{"expression":%q,"returnByValue":true}`, expression)).Result.Value
}

func (b *browser) await(condition string) {
	b.t.Helper()
	kbtest.Eventually(
		b.t,
		condition,
		func() bool { return b.value(`document.readyState == 'complete' && `+condition) == true },
	)
}

func (b *browser) press(key string) {
	codes := map[string]string{"Tab": `9`, "Enter": `13,"text":"\r"`}
	for _, kind := range []string{"keyDown", "keyUp"} {
		b.send(
			"Input.dispatchKeyEvent",
			fmt.Sprintf(`{"type":%q,"key":%q,"windowsVirtualKeyCode":%s}`, kind, key, codes[key]),
		)
	}
}

// follow presses Tab until a link whose text begins so has the focus, and then Enter.
func (b *browser) follow(text string) {
	b.t.Helper()
	for range 100 {
		b.press("Tab")
		if b.value(fmt.Sprintf(`document.activeElement.textContent.startsWith(%q)`, text)) == true {
			b.press("Enter")
			return
		}
	}
	b.t.Fatalf("the keyboard does not get to %q", text)
}

// click presses the mouse on the first element that a selector finds, and that has a text.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	place := b.value(fmt.Sprintf(`(e => {
		e.scrollIntoView({block: 'center'})
		const r = e.getClientRects()[0]
		return '"x":' + (r.x + r.width / 2) + ',"y":' + (r.y + r.height / 2)
	})([...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q)))`, selector, text))
	if place == nil {
		b.t.Fatalf("%s has no %s with %q", b.value(`location.href`), selector, text)
	}
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.send("Input.dispatchMouseEvent", fmt.Sprintf(`{"type":%q,%s,"button":"left","clickCount":1}`, kind, place))
	}
}

func (b *browser) open(address string) {
	b.t.Helper()
	b.send("Page.navigate", fmt.Sprintf(`{"url":%q}`, address+"&token="+token))
	b.await(fmt.Sprintf(`location.href.startsWith(%q)`, address))
}

func (b *browser) resize(width int) {
	b.send(
		"Emulation.setDeviceMetricsOverride",
		fmt.Sprintf(`{"width":%d,"height":800,"deviceScaleFactor":1,"mobile":false}`, width),
	)
}
