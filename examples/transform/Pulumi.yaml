name: transform
description: A network and a cluster, with settings that gkegpu has no key for
runtime: go
