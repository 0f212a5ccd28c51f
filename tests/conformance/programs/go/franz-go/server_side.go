//go:build !older

// What only releases from 1.22 have.

package main

import "github.com/twmb/franz-go/pkg/kgo"

// The harness passes this key only if it asks for the consumer protocol.
func init() { options["group.protocol"] = func(string) kgo.Opt { return kgo.ServerSideBalancer() } }
