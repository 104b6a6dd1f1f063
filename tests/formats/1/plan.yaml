version: 1
workloads: [{path: workload.yaml, name: chain}, kernels.c, loops.s]
cores: [core.yaml]
