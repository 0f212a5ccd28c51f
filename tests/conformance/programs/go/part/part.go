// Package part is what the harness asks of one Go process, whichever library it runs: settings, orders,
// and the work of records. live/member.py describes its input and output.
package part

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	slice  = 20 * time.Millisecond
	frozen = 250 * time.Millisecond
	// AfterError is the pause before a loop calls its library again, so that it does not spin.
	AfterError = 100 * time.Millisecond
)

// A Part holds the settings of the application and of its client, the latter under Kafka's names.
type Part struct {
	App, Kafka map[string]string
	// Running ends with the order to stop, or with a fatal error.
	Running context.Context
	stop    context.CancelFunc

	mutex            sync.Mutex
	stall, overslept time.Duration
	slowFactor       float64
	failingUntil     float64
}

// Must ends the process if the harness itself has gone wrong.
func Must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Number reads a setting.
func Number(text string) float64 { return Must(strconv.ParseFloat(text, 64)) }

// Millis reads a setting that is a time.
func Millis(text string) time.Duration { return time.Duration(Number(text)) * time.Millisecond }

func micros(text string) time.Duration { return time.Duration(Number(text)) * time.Microsecond }

// Report writes one event.
func Report(words ...any) { fmt.Println(append([]any{time.Now().UnixMicro()}, words...)...) }

// ReportPartitions writes an event that names partitions.
func ReportPartitions(event string, partitions map[string][]int32) {
	words := []any{event}
	for topic, numbers := range partitions {
		for _, number := range numbers {
			words = append(words, fmt.Sprintf("%s-%d", topic, number))
		}
	}
	Report(words...)
}

// ReportError writes the event only if there is an error.
func ReportError(event string, err error) {
	if err != nil {
		Report(event, strings.Join(strings.Fields(err.Error()), " "))
	}
}

// Await returns when the harness has given the whole part. The process ends with the harness.
func Await() *Part {
	p := &Part{App: map[string]string{}, Kafka: map[string]string{}, slowFactor: 1}
	p.Running, p.stop = context.WithCancel(context.Background())
	Report("ready")
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() && lines.Text() != "go" {
		words := strings.SplitN(lines.Text(), " ", 3)
		map[string]map[string]string{"app": p.App, "kafka": p.Kafka}[words[0]][words[1]] = words[2]
	}
	go func() {
		for lines.Scan() {
			p.obey(strings.Fields(lines.Text()))
		}
		os.Exit(1)
	}()
	return p
}

func (p *Part) obey(words []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch words[0] {
	case "stall":
		p.stall += micros(words[1])
	case "slow":
		p.slowFactor = Number(words[1])
	case "fail":
		p.failingUntil = max(p.failingUntil, Number(words[1]))
	default:
		p.stop()
	}
}

// List reads a setting that has commas.
func List(text string) []string { return strings.Split(text, ",") }

// work sleeps in slices, so that time under SIGSTOP is not work. It returns how long it overslept.
func work(left time.Duration) time.Duration {
	for left > 0 {
		before, length := time.Now(), min(left, slice)
		time.Sleep(length)
		if slept := time.Since(before); slept < frozen {
			length = slept
		}
		left -= length
	}
	return -left
}

// Pay spends what a callback takes.
func (p *Part) Pay(callback string) { work(micros(p.App[callback])) }

// attempt says whether it succeeded. Each record makes up for what the one before it overslept.
func (p *Part) attempt(poison string, value []byte) bool {
	own := micros(strings.Fields(string(value))[int(Number(p.App["work_column"]))])
	p.mutex.Lock()
	length := time.Duration(float64(own)*p.slowFactor) + p.stall - p.overslept
	p.stall, p.overslept = 0, 0
	p.mutex.Unlock()
	overslept := work(length)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.overslept = overslept
	return !p.isPoison(poison) && float64(time.Now().UnixMicro()) >= p.failingUntil
}

// isPoison counts one attempt. All processes share the count, which is the length of a file.
func (p *Part) isPoison(key string) bool {
	if p.App[key] == "" {
		return false
	}
	attempts := Must(os.OpenFile(key+"-"+p.Kafka["group.id"], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer attempts.Close()
	Must(attempts.WriteString("."))
	return float64(Must(attempts.Stat()).Size()) <= Number(p.App[key])
}

// Process retries in place. It returns false if the record's last failure stops the process.
func (p *Part) Process(topic string, partition int, offset int64, value []byte) bool {
	for attempt := 1.0; !p.attempt(fmt.Sprintf("poison-%s-%d-%d", topic, partition, offset), value); attempt++ {
		Report("failed", topic, partition, offset)
		if attempt >= Number(p.App["attempts"]) {
			if p.App["exhausted"] == "stop" {
				Report("fatal")
				p.stop()
				return false
			}
			Report("given_up", topic, partition, offset)
			return true
		}
		grown := Number(p.App["backoff"]) * math.Pow(Number(p.App["multiplier"]), attempt-1)
		work(time.Duration(min(grown, Number(p.App["max_backoff"])) * float64(time.Millisecond)))
	}
	Report("processed", topic, partition, offset)
	return true
}
