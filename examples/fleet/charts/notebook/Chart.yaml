apiVersion: v2
name: notebook
description: A Ray cluster of one pod, for interactive work.
version: 0.1.0
