---
# The node to remove may well be dead.
k8s_spares_the_dead: true
