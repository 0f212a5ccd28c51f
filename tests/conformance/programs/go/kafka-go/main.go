// kafka-go's usual loops: FetchMessage, process and CommitMessages; or under auto-commit, ReadMessage.
package main

import (
	"context"
	"fmt"
	"log"
	"reflect"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
	"members/part"
)

var balancers = map[string]kafka.GroupBalancer{
	"range":      kafka.RangeGroupBalancer{},
	"roundrobin": kafka.RoundRobinGroupBalancer{},
}

// watch takes ownership from the log, because a Reader has no callbacks.
func watch(format string, values ...any) {
	if strings.HasPrefix(format, "subscribed to topics and partitions") {
		held := []any{"holds"}
		for _, key := range reflect.ValueOf(values[0]).MapKeys() {
			held = append(held, fmt.Sprintf("%v-%v", key.Field(0), key.Field(1)))
		}
		part.Report(held...)
	} else if strings.HasPrefix(format, "stopped heartbeat") {
		part.Report("holds")
	}
	log.Printf(format, values...)
}

func configure(p *part.Part) kafka.ReaderConfig {
	dialer := *kafka.DefaultDialer
	c := kafka.ReaderConfig{GroupTopics: part.List(p.App["topics"]), Dialer: &dialer, Logger: kafka.LoggerFunc(watch)}
	times := map[string]*time.Duration{
		"session.timeout.ms":      &c.SessionTimeout,
		"heartbeat.interval.ms":   &c.HeartbeatInterval,
		"rebalance.timeout.ms":    &c.RebalanceTimeout,
		"auto.commit.interval.ms": &c.CommitInterval,
		"fetch.max.wait.ms":       &c.MaxWait,
		"metadata.max.age.ms":     &c.PartitionWatchInterval,
	}
	for key, value := range p.Kafka {
		switch key {
		case "bootstrap.servers":
			c.Brokers = part.List(value)
		case "group.id":
			c.GroupID = value
		case "client.id":
			dialer.ClientID = value
		case "WatchPartitionChanges":
			c.WatchPartitionChanges = value == "true"
		case "auto.offset.reset":
			c.StartOffset = map[string]int64{"earliest": kafka.FirstOffset, "latest": kafka.LastOffset}[value]
		case "partition.assignment.strategy":
			for _, name := range part.List(value) {
				c.GroupBalancers = append(c.GroupBalancers, balancers[name])
			}
		default:
			*times[key] = part.Millis(value)
		}
	}
	return c
}

func main() {
	log.SetFlags(log.LstdFlags | log.Lmicroseconds)
	p := part.Await()
	defer part.Report("closed")
	reader := kafka.NewReader(configure(p))
	defer reader.Close()
	next := reader.FetchMessage
	if p.App["commit"] == "auto" {
		next = reader.ReadMessage
	}
	for p.Running.Err() == nil {
		record, err := next(p.Running)
		if err != nil {
			part.ReportError("error", err)
			continue
		}
		if p.Process(record.Topic, record.Partition, record.Offset, record.Value) && p.App["commit"] != "auto" {
			part.ReportError("commit_failed", reader.CommitMessages(context.Background(), record))
		}
	}
}
