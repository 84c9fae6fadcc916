"""The virtual machine has what a container lacks."""

from tests.support.cluster import on, site


def test_it_swaps_and_has_cgroup_v2_apparmor_and_systemd_resolved():
    assert on("w1", "swapon --noheadings --show=NAME; stat -fc %T /sys/fs/cgroup").split() == ["/dev/vdb", "cgroup2fs"]
    assert (
        on("w1", "cat /sys/module/apparmor/parameters/enabled; systemctl is-active systemd-resolved") == "Y\nactive\n"
    )
    assert "br_netfilter" not in on("w1", "cat /proc/modules")


def test_a_module_that_is_switched_off_or_misspelt_is_refused_first():
    on("w1", "mkdir -p /etc/modprobe.d; echo 'install overlay /bin/false' >/etc/modprobe.d/cis.conf")
    try:
        site(kernel_modules="dumy").failed_with(
            "cis.conf keeps the module overlay", "no module dumy", "No host was changed"
        )
    finally:
        on("w1", "rm /etc/modprobe.d/cis.conf")
