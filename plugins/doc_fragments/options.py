# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation that several modules share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Reports the plan without carrying it out, and lists in C(not_checked) what it cannot know.
    support: full
  diff_mode:
    description: Shows each change, with secrets masked.
    support: full
"""

    INTERNAL = r"""
options: {}
notes:
  - Internal. Only this collection's roles and playbooks use this module, and any release may change or remove it.
"""

    PROXY = r"""
options:
  http_proxy:
    description:
      - The proxy for C(http://) URLs, such as V(http://proxy.example.com:3128).
      - Like each proxy option, it defaults to what the node has stored and never to the environment. V("") clears it.
      - Credentials inside the URL must be percent-encoded, and hold for this proxy alone.
    type: str
  https_proxy:
    description: The proxy for C(https://) URLs. Its own URL starts with C(http://) too.
    type: str
  no_proxy:
    description:
      - What is reached directly, as a list or as a string with commas.
      - Takes names, domains, C(name:port), addresses, CIDRs and ranges such as V(10.0.0.10-10.0.0.50).
      - It is added to what the cluster needs.
    type: raw
  proxy_username:
    description: The user name for both proxies, not encoded.
    type: str
  proxy_password:
    description: The password for both proxies, not encoded.
    type: str
  ca_certificates:
    description:
      - PEM texts of CAs to trust beside the system's, such as that of a proxy that intercepts TLS.
      - Takes a list, or one text with several certificates. V([]) clears it.
    type: raw
  use_proxy:
    description: V(false) is the same as an empty O(http_proxy) and O(https_proxy).
    type: bool
  sealed:
    description: Not for playbooks. The action plugin moves options that may hold a secret into it.
    type: str
notes:
  - To give the proxy options to every module that has them, set C(module_defaults) for C(group/portside.k8s.proxy).
"""

    MIRRORS = r"""
options:
  download_mirrors:
    description:
      - URL prefixes, each with its replacement. The longest one that matches is used.
      - A replacement is a URL, or a mapping with C(url), C(username) and C(password).
      - Defaults to what the node has stored. V({}) clears it.
    type: raw
"""

    OFFLINE = r"""
options:
  offline_bundle:
    description: Not for playbooks. The roles tell the module what C(portside_offline_bundle) has for it.
    type: raw
"""

    EXPOSURE = r"""
options:
  proxy_expose_credentials:
    description:
      - Whoever may read pods in C(kube-system) can read a proxied pod's variables.
      - A proxy with a password is therefore given to a pod only if this is V(true).
      - Defaults to the stored choice, at first V(false).
    type: bool
"""

    OVERRIDE = r"""
options:
  on_override:
    description: What to do about a value that would not take effect. With V(warn), the result lists each one.
    type: str
    choices: [error, warn]
    default: error
"""

    IRREVERSIBLE = r"""
options:
  allow_irreversible:
    description: Allow a change that can lose data for good, such as dropping an encryption key.
    type: bool
    default: false
"""

    HELM = r"""
options:
  helm_version:
    description:
      - The release of helm to install, from 3.17.0 on. It replaces another helm of the host's, which is backed up.
      - Without it and O(helm_checksum), any such helm of the host's is used. If there is none, 4.2.0 is installed.
    type: str
  helm_checksum:
    description: The SHA-256 of helm's archive. Defaults to the one that is published beside it.
    type: str
  registry_mirrors:
    description: Registries, each with its mirrors, for charts at C(oci://) URLs. Defaults to containerd's.
    type: raw
  allow_irreversible:
    description: Allow helm to delete a Namespace, a CustomResourceDefinition or a volume.
    type: bool
    default: false
"""

    CHECKPOINT = r"""
options:
  checkpoint:
    description: Keep the way back for each finished change, until M(portside.k8s.node_rollback) takes or forgets it.
    type: bool
    default: false
"""

    NODE_PORTS = r"""
options:
  node_port_range:
    description:
      - The node ports, as a range such as V(80-32767) or a list such as V(80,443,30000-32767).
      - Placeholder Services hold a list's gaps, and the ports of the cluster, of SSH and of our ingress.
      - This host's kernel stops using them as source ports. M(portside.k8s.node_prepare) does that on other nodes.
      - A value that leaves out a port in use, or leaves the kernel fewer than 10,000 source ports, is refused.
    type: raw
  node_port_reserved:
    description: Further ports and ranges that no Service may get. Defaults to what the cluster has stored.
    type: raw
"""

    TOLERATIONS = r"""
options:
  tolerations:
    description: Further tolerations for the pods, which tolerate every C(NoSchedule) taint anyway.
    type: list
    elements: dict
    default: []
"""

    NODE = r"""
options:
  node_name:
    description: The node's name in the cluster. Defaults to the host name. It cannot change once the node has joined.
    type: str
  node_address:
    description:
      - The node's address, or a CIDR to choose it from. Defaults to that of the default route.
      - With dual stack, one of each family with a comma between them, the primary one first.
      - It cannot change once the node has joined.
    type: str
"""

    KUBECONFIG = r"""
options:
  kubeconfig:
    description: A kubeconfig on the host. The API server is reached directly, unless this file has a C(proxy-url).
    type: path
    default: /etc/kubernetes/admin.conf
requirements:
  - kubectl
notes:
  - To give O(kubeconfig) to every module that has it, set C(module_defaults) for C(group/portside.k8s.kubeconfig).
"""

    WAIT = r"""
options:
  wait:
    description: Whether to wait until workloads are rolled out and ready, or until deleted objects are gone.
    type: bool
    default: true
  wait_timeout:
    description: Seconds to wait.
    type: int
    default: 300
"""
