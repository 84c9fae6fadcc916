---
galaxy_info:
  author: Portside maintainers
  description: Internal. Run tasks of the calling role on one node, and then on the others in batches.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
allow_duplicates: true
