apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "synod.metadata" (list . "") | nindent 2 }}
spec:
  # Any two pods may share a shard.
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "synod.nodeLabels" . | nindent 6 }}
