team: nobody
image: rayproject/ray:2.58.0-py312
cpu: 2
memory: 8Gi
