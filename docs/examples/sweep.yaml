workloads: [../../workloads/saxpy, ../../workloads/crc32]
cores: [neoverse-v1, cortex-m55]
variants: [{}, {unroll: 4}]
