tests:
  - name: no pool gives a load balancer an address
    objects:
      - &web {kind: Pod, metadata: {name: web, namespace: shop, labels: {app: web}}, status: {phase: Running}}
      - kind: Service
        metadata: &name {name: web, namespace: shop}
        spec: &spec {type: LoadBalancer, selector: {app: web}}
        status:
          conditions: [{type: cilium.io/IPAMRequestSatisfied, status: "False", message: No pool matches}]
    fires: [load_balancer_unaddressed, load_balancer_without_address]
    says: No pool matches

  - name: a cluster with no load balancer
    objects: [*web, {kind: Service, metadata: *name, spec: *spec, status: {loadBalancer: {}}}]
    silent: [load_balancer_unaddressed]
