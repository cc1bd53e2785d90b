"""Speed and memory, each beside a peer or baseline measured in the same run. docs/performance.md has the results."""
