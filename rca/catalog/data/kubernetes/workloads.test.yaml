tests:
  - name: a rollout past its deadline
    objects:
      - &stalled
        kind: Deployment
        metadata: {name: cart, namespace: shop}
        spec: {replicas: 2}
        status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}
    fires: [rollout_stalled]
    entity: shop/cart

  - name: a stalled rollout that was then scaled to zero
    objects: [{<<: *stalled, spec: {replicas: 0}}]
    silent: [rollout_stalled]

  - name: a rollout that has finished
    objects:
      - <<: *stalled
        status: {conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}
    silent: [rollout_stalled]

  - name: an autoscaler at its maximum
    objects:
      - &autoscaler
        kind: HorizontalPodAutoscaler
        metadata: {name: cart-cpu, namespace: shop}
        spec: {scaleTargetRef: {kind: Deployment, name: cart}, maxReplicas: 8}
        status: {conditions: [{type: ScalingLimited, status: "True", reason: TooManyReplicas}]}
    fires: [autoscaler_at_limit]
    silent: [autoscaler_maxed_out]
    entity: shop/cart
    says: maximum of 8 replicas

  - name: an autoscaler at its minimum
    objects:
      - <<: *autoscaler
        status: {conditions: [{type: ScalingLimited, status: "True", reason: TooFewReplicas}]}
    silent: [autoscaler_at_limit]
