// franz-go's usual loop: PollFetches, then every record.
package main

import (
	"context"
	"os"
	"reflect"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"members/part"
)

var balancers = map[string]func() kgo.GroupBalancer{
	"range":              kgo.RangeBalancer,
	"roundrobin":         kgo.RoundRobinBalancer,
	"sticky":             kgo.StickyBalancer,
	"cooperative-sticky": kgo.CooperativeStickyBalancer,
}

var options = map[string]func(string) kgo.Opt{
	"bootstrap.servers":       func(v string) kgo.Opt { return kgo.SeedBrokers(part.List(v)...) },
	"group.id":                func(v string) kgo.Opt { return kgo.ConsumerGroup(v) },
	"client.id":               kgo.ClientID,
	"group.instance.id":       func(v string) kgo.Opt { return kgo.InstanceID(v) },
	"session.timeout.ms":      func(v string) kgo.Opt { return kgo.SessionTimeout(part.Millis(v)) },
	"heartbeat.interval.ms":   func(v string) kgo.Opt { return kgo.HeartbeatInterval(part.Millis(v)) },
	"rebalance.timeout.ms":    func(v string) kgo.Opt { return kgo.RebalanceTimeout(part.Millis(v)) },
	"auto.commit.interval.ms": func(v string) kgo.Opt { return kgo.AutoCommitInterval(part.Millis(v)) },
	"fetch.max.wait.ms":       func(v string) kgo.Opt { return kgo.FetchMaxWait(part.Millis(v)) },
	"metadata.max.age.ms":     func(v string) kgo.Opt { return kgo.MetadataMaxAge(part.Millis(v)) },
	"auto.offset.reset": func(v string) kgo.Opt {
		if v == "latest" {
			return kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd())
		}
		return kgo.ConsumeResetOffset(kgo.NewOffset().AtStart())
	},
	"partition.assignment.strategy": func(v string) kgo.Opt {
		var chosen []kgo.GroupBalancer
		for _, name := range part.List(v) {
			chosen = append(chosen, balancers[name]())
		}
		return kgo.Balancers(chosen...)
	},
}

var callbacks = map[string]string{
	"entering OnPartitionsAssigned": "assigned",
	"entering OnPartitionsRevoked":  "revoked",
	"entering OnPartitionsLost":     "lost",
}

// A watcher takes ownership from the log, because a callback would replace the commit on a revocation.
type watcher struct{ kgo.Logger }

func (watcher) Level() kgo.LogLevel { return kgo.LogLevelDebug }

func (w watcher) Log(level kgo.LogLevel, message string, pairs ...any) {
	if event, found := callbacks[message]; found {
		named := reflect.ValueOf(pairs[1]).Convert(reflect.TypeFor[map[string][]int32]())
		part.ReportPartitions(event, named.Interface().(map[string][]int32))
	} else if level <= kgo.LogLevelInfo {
		w.Logger.Log(level, message, pairs...)
	}
}

func stamp() string { return time.Now().Format("2006-01-02T15:04:05.000Z07:00 ") }

func configure(p *part.Part) []kgo.Opt {
	chosen := []kgo.Opt{
		kgo.ConsumeTopics(part.List(p.App["topics"])...),
		kgo.WithLogger(watcher{kgo.BasicLogger(os.Stderr, kgo.LogLevelInfo, stamp)}),
	}
	for key, value := range p.Kafka {
		if key != "max.poll.records" && key != "BlockRebalanceOnPoll" {
			chosen = append(chosen, options[key](value))
		}
	}
	if p.Kafka["BlockRebalanceOnPoll"] == "true" {
		chosen = append(chosen, kgo.BlockRebalanceOnPoll())
	}
	if p.App["commit"] != "auto" {
		chosen = append(chosen, kgo.DisableAutoCommit())
	}
	return chosen
}

func main() {
	p := part.Await()
	defer part.Report("closed")
	client, err := kgo.NewClient(configure(p)...)
	if err != nil {
		part.ReportError("fatal", err)
		return
	}
	defer client.CloseAllowingRebalance()
	most := 0
	if limit, found := p.Kafka["max.poll.records"]; found {
		most = int(part.Number(limit))
	}
	for p.Running.Err() == nil {
		fetches := client.PollRecords(p.Running, most)
		part.ReportError("error", fetches.Err())
		for _, record := range fetches.Records() {
			if !p.Process(record.Topic, int(record.Partition), record.Offset, record.Value) {
				return
			}
		}
		if p.App["commit"] == "sync" && fetches.NumRecords() > 0 {
			part.ReportError("commit_failed", client.CommitUncommittedOffsets(context.Background()))
		}
		client.AllowRebalance()
	}
}
