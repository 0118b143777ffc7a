apiVersion: v2
name: synod
description: A sync cluster in one binary
type: application
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.27.0-0"
