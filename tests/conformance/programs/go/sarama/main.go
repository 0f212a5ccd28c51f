// Sarama's usual loop: Consume again and again, with a handler for each partition.
package main

import (
	"log"
	"os"
	"time"

	"github.com/IBM/sarama"
	"members/part"
)

var strategies = map[string]func() sarama.BalanceStrategy{
	"range":      sarama.NewBalanceStrategyRange,
	"roundrobin": sarama.NewBalanceStrategyRoundRobin,
	"sticky":     sarama.NewBalanceStrategySticky,
}

func configure(settings map[string]string) *sarama.Config {
	c := sarama.NewConfig()
	group, offsets := &c.Consumer.Group, &c.Consumer.Offsets
	times := map[string]*time.Duration{
		"session.timeout.ms":      &group.Session.Timeout,
		"heartbeat.interval.ms":   &group.Heartbeat.Interval,
		"rebalance.timeout.ms":    &group.Rebalance.Timeout,
		"auto.commit.interval.ms": &offsets.AutoCommit.Interval,
		"fetch.max.wait.ms":       &c.Consumer.MaxWaitTime,
		"metadata.max.age.ms":     &c.Metadata.RefreshFrequency,
		"request.timeout.ms":      &c.Net.ReadTimeout,
	}
	for key, value := range settings {
		switch key {
		case "bootstrap.servers", "group.id":
		case "client.id":
			c.ClientID = value
		case "group.instance.id":
			group.InstanceId = value
			if !c.Version.IsAtLeast(sarama.V2_3_0_0) {
				c.Version = sarama.V2_3_0_0 // Sarama refuses an instance id under an earlier one
			}
		case "auto.offset.reset":
			offsets.Initial = map[string]int64{"earliest": sarama.OffsetOldest, "latest": sarama.OffsetNewest}[value]
		case "partition.assignment.strategy":
			group.Rebalance.GroupStrategies = nil
			for _, name := range part.List(value) {
				group.Rebalance.GroupStrategies = append(group.Rebalance.GroupStrategies, strategies[name]())
			}
		default:
			*times[key] = part.Millis(value)
		}
	}
	return c
}

type handler struct{ *part.Part }

func (h handler) Setup(session sarama.ConsumerGroupSession) error {
	part.ReportPartitions("holds", session.Claims())
	if len(session.Claims()) > 0 {
		h.Pay("on_assigned")
	}
	return nil
}

func (h handler) Cleanup(session sarama.ConsumerGroupSession) error {
	part.Report("holds")
	if len(session.Claims()) > 0 {
		h.Pay("on_revoked")
	}
	return nil
}

// A cooperative session gains and loses claims without Setup and Cleanup.
func (h handler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	own := map[string][]int32{claim.Topic(): {claim.Partition()}}
	part.ReportPartitions("assigned", own)
	for session.Context().Err() == nil {
		select {
		case <-session.Context().Done():
		case record, open := <-claim.Messages():
			if !open {
				if session.Context().Err() == nil {
					part.ReportPartitions("revoked", own)
				}
				return nil
			}
			if !h.Process(record.Topic, int(record.Partition), record.Offset, record.Value) {
				return nil
			}
			session.MarkMessage(record, "")
			if h.App["commit"] != "auto" {
				session.Commit()
			}
		}
	}
	return nil
}

func main() {
	sarama.Logger = log.New(os.Stderr, "[sarama] ", log.LstdFlags|log.Lmicroseconds)
	p := part.Await()
	defer part.Report("closed")
	config := configure(p.Kafka)
	config.Consumer.Offsets.AutoCommit.Enable = p.App["commit"] == "auto"
	group, err := sarama.NewConsumerGroup(part.List(p.Kafka["bootstrap.servers"]), p.Kafka["group.id"], config)
	if err != nil {
		part.ReportError("fatal", err)
		return
	}
	for p.Running.Err() == nil {
		if err := group.Consume(p.Running, part.List(p.App["topics"]), handler{p}); err != nil {
			part.ReportError("error", err)
			time.Sleep(part.AfterError)
		}
	}
	part.ReportError("error", group.Close())
}
