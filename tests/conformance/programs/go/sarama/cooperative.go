//go:build !older

// What only releases from 1.61 have.

package main

import "github.com/IBM/sarama"

func init() { strategies["cooperative-sticky"] = sarama.NewBalanceStrategyCooperativeSticky }
