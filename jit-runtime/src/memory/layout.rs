//! Where things lie among a device's addresses.

/// A device's own memory is within one aligned segment of addresses, so pointers into it share their high word.
pub(super) const SEGMENT: u64 = 1 << 32;
/// Where allocations start in the segment. Null pointers and small integers fault.
pub(super) const FIRST: u64 = 0x0100_0000;
/// Where they end. Fermi's windows lie above.
pub(super) const LAST: u64 = SHARED_WINDOW as u64 - 2 * SLACK;
/// How far past either end of the allocations an access is forgiven, as it is within a card's pages.
pub(super) const SLACK: u64 = 1 << 20;
/// The first offset in the segment that has memory behind it.
pub(super) const BACKED: u64 = FIRST - SLACK;
pub(super) const HOST_PAGE: u64 = 4096;

/// The generic address of shared memory.
pub(crate) const SHARED_WINDOW: u32 = 0xfe00_0000;
/// The generic address of local memory.
pub(crate) const LOCAL_WINDOW: u32 = 0xff00_0000;
/// The size of either window.
pub(crate) const WINDOW: u32 = 1 << 24;

/// The segments for unified addressing. Hosts put a program's heap far below, and its mappings far above.
pub(super) const UNIFIED: std::ops::Range<u64> = 32 * SEGMENT..1024 * SEGMENT;

/// Whether an address is among those that devices with unified addressing use, where a host that touches it crashes.
pub fn is_device_address(address: u64) -> bool {
    UNIFIED.contains(&address)
}
