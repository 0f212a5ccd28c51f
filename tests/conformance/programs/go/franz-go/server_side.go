//go:build !older

// What only releases from 1.22 have.

package main

import "github.com/twmb/franz-go/pkg/kgo"

// The harness passes this key only with the value "consumer".
func init() { options["group.protocol"] = func(string) kgo.Opt { return kgo.ServerSideBalancer() } }
