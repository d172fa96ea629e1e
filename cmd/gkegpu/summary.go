package main

import (
	"fmt"
	"io"

	"github.com/gkegpu/gkegpu/config"
)

func printSummary(w io.Writer, s *config.Summary) {
	fmt.Fprintf(w, "\nCluster %s\n", s.Cluster)
}
