// How each library's leader calls its assignors.
package main

import (
	"cmp"
	"slices"

	"github.com/IBM/sarama"
	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func leadSarama(played group) (map[string]partitions, error) {
	strategy := map[string]func() sarama.BalanceStrategy{
		"range":              sarama.NewBalanceStrategyRange,
		"roundrobin":         sarama.NewBalanceStrategyRoundRobin,
		"sticky":             sarama.NewBalanceStrategySticky,
		"cooperative-sticky": sarama.NewBalanceStrategyCooperativeSticky,
	}[played.assignor]()
	members := map[string]sarama.ConsumerGroupMemberMetadata{}
	for _, next := range played.members {
		metadata := sarama.ConsumerGroupMemberMetadata{Version: 2, Topics: next.topics, GenerationID: next.generation}
		if next.claims != nil {
			metadata.UserData = must(strategy.AssignmentData(next.id, next.claims, next.dataGeneration))
		}
		for topic, owned := range next.claims {
			metadata.OwnedPartitions = append(metadata.OwnedPartitions, &sarama.OwnedPartition{Topic: topic, Partitions: owned})
		}
		members[next.id] = metadata
	}
	topics := partitions{}
	for name, size := range played.sizes {
		for number := range size {
			topics[name] = append(topics[name], number)
		}
	}
	return strategy.Plan(members, topics)
}

// The client sorts the members before it calls a balancer, with the static ones first.
func placeInFranzGo(joined kmsg.JoinGroupResponseMember) string {
	if joined.InstanceID != nil {
		return "1" + *joined.InstanceID
	}
	return "2" + joined.MemberID
}

func leadFranzGo(played group) (map[string]partitions, error) {
	balancer := map[string]func() kgo.GroupBalancer{
		"range":              kgo.RangeBalancer,
		"roundrobin":         kgo.RoundRobinBalancer,
		"sticky":             kgo.StickyBalancer,
		"cooperative-sticky": kgo.CooperativeStickyBalancer,
	}[played.assignor]()
	var members []kmsg.JoinGroupResponseMember
	for _, next := range played.members {
		metadata := balancer.JoinGroupMetadata(next.topics, next.claims, next.dataGeneration)
		if balancer.IsCooperative() && next.generation < 0 {
			// A member that owns partitions and states no generation is another library's, without this one's user data.
			var foreign kmsg.ConsumerMemberMetadata
			must(0, foreign.ReadFrom(metadata))
			foreign.UserData, foreign.Generation = nil, next.generation
			metadata = foreign.AppendTo(nil)
		}
		members = append(members, kmsg.JoinGroupResponseMember{MemberID: next.id, InstanceID: next.instanceID, ProtocolMetadata: metadata})
	}
	slices.SortFunc(members, func(a, b kmsg.JoinGroupResponseMember) int {
		return cmp.Compare(placeInFranzGo(a), placeInFranzGo(b))
	})
	prepared, _, err := balancer.MemberBalancer(members)
	if err != nil {
		return nil, err
	}
	plan, err := prepared.(kgo.GroupMemberBalancerOrError).BalanceOrError(played.sizes)
	if err != nil {
		return nil, err
	}
	return plan.(*kgo.BalancePlan).AsMemberIDMap(), nil
}

func leadKafkaGo(played group) (map[string]partitions, error) {
	balancer := map[string]kafkago.GroupBalancer{
		"range":      kafkago.RangeGroupBalancer{},
		"roundrobin": kafkago.RoundRobinGroupBalancer{},
	}[played.assignor]
	var members []kafkago.GroupMember
	for _, next := range played.members {
		members = append(members, kafkago.GroupMember{ID: next.id, Topics: next.topics})
	}
	var listed []kafkago.Partition
	for name, size := range played.sizes {
		for number := range int(size) {
			listed = append(listed, kafkago.Partition{Topic: name, ID: number})
		}
	}
	plan := map[string]partitions{}
	for id, topics := range balancer.AssignGroups(members, listed) {
		plan[id] = partitions{}
		for name, given := range topics {
			for _, number := range given {
				plan[id][name] = append(plan[id][name], int32(number))
			}
		}
	}
	return plan, nil
}
