---
galaxy_info:
  author: Portside maintainers
  description: Read the hosts and refuse what cannot work. Changes nothing.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
