// Runs the assignors of the Go libraries: a case on each line of standard input, its result on a line of
// standard output. cases.py describes both.
package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	idsPerTopic = 1000
	patience    = 10 * time.Second
)

// partitions has the numbers of some partitions, by topic.
type partitions = map[string][]int32

type member struct {
	id                         string
	instanceID                 *string
	topics                     []string
	generation, dataGeneration int32
	claims                     partitions // nil before its first assignment
}

type group struct {
	assignor string
	names    []string
	sizes    map[string]int32 // of the topics that somebody subscribes to
	members  []member
}

// A leader returns the partitions of each member, by its id.
type leader func(group) (map[string]partitions, error)

var leaders = map[string]leader{"sarama": leadSarama, "franz-go": leadFranzGo, "kafka-go": leadKafkaGo}

func must[T any](value T, err error) T {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	return value
}

func numbers(text string) (list []int32) {
	for _, item := range strings.Split(text, ",") {
		if item != "" {
			list = append(list, int32(must(strconv.Atoi(item))))
		}
	}
	return list
}

func readMember(text string, names []string) member {
	fields := strings.Split(text, "/")
	read := member{id: fields[0], generation: numbers(fields[3])[0], dataGeneration: numbers(fields[4])[0]}
	if fields[1] != "-" {
		read.instanceID = &fields[1]
	}
	for _, topic := range numbers(fields[2]) {
		read.topics = append(read.topics, names[topic])
	}
	if fields[5] != "-" {
		read.claims = partitions{}
		for _, id := range numbers(fields[5]) {
			topic := names[id/idsPerTopic]
			read.claims[topic] = append(read.claims[topic], id%idsPerTopic)
		}
	}
	return read
}

func readGroup(words []string) group {
	read := group{assignor: words[0], sizes: map[string]int32{}}
	sizes := map[string]int32{}
	for _, topic := range strings.Split(words[2], ",") {
		name, size, _ := strings.Cut(topic, "=")
		read.names, sizes[name] = append(read.names, name), numbers(size)[0]
	}
	for _, text := range words[3:] {
		next := readMember(text, read.names)
		read.members = append(read.members, next)
		for _, topic := range next.topics {
			read.sizes[topic] = sizes[topic]
		}
	}
	return read
}

func play(line string) string {
	words := strings.Fields(line)
	played := readGroup(words)
	plan, err := leaders[words[1][:strings.LastIndex(words[1], "-")]](played)
	if err != nil {
		return "throws"
	}
	var shares []string
	for _, next := range played.members {
		var ids []string
		for topic, name := range played.names {
			for _, number := range slices.Sorted(slices.Values(plan[next.id][name])) {
				ids = append(ids, strconv.Itoa(topic*idsPerTopic+int(number)))
			}
		}
		shares = append(shares, "["+strings.Join(ids, ",")+"]")
	}
	return strings.Join(shares, " ")
}

// The program ends after a case that hangs, since nothing else can stop it.
func main() {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		result := make(chan string)
		go func() { result <- play(lines.Text()) }()
		select {
		case text := <-result:
			fmt.Println(text)
		case <-time.After(patience):
			fmt.Println("hangs")
			return
		}
	}
}
