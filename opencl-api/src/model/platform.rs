//! The one platform, and its one device.

use std::sync::LazyLock;

use warplift_driver::process;
use warplift_jit_runtime::Profile;

use super::object::Identity;
use crate::abi::Handle;
use crate::error::Result;

/// The longest side of an image of one or two dimensions.
pub(crate) const IMAGE_SIDE: u64 = 16_384;
/// The longest side of an image of three.
pub(crate) const IMAGE_3D_SIDE: u64 = 2048;
/// The most layers in an array of images.
pub(crate) const IMAGE_LAYERS: u64 = 2048;
/// The most texels in an image that is made from a buffer.
pub(crate) const IMAGE_BUFFER_TEXELS: u64 = 1 << 27;

pub(crate) fn platform() -> Handle {
    static PLATFORM: LazyLock<Identity> = LazyLock::new(Identity::new);
    PLATFORM.handle()
}

pub(crate) fn device() -> Handle {
    static DEVICE: LazyLock<Identity> = LazyLock::new(Identity::new);
    DEVICE.handle()
}

/// The card that was asked for.
pub(crate) fn card() -> &'static Profile {
    static CARD: LazyLock<&Profile> =
        LazyLock::new(|| process::session().settings.card().ok().flatten().unwrap_or(Profile::default_for(20)));
    &CARD
}

/// The most bytes in one buffer or image: a quarter of the memory, as on NVIDIA's cards.
pub(crate) fn largest_allocation() -> u64 {
    card().memory / 4
}

/// NULL stands for our platform too.
pub(crate) fn check_platform(handle: Handle) -> Result<()> {
    require!([Handle::NULL, platform()].contains(&handle), INVALID_PLATFORM, "the platform is not Warplift's");
    Ok(())
}

pub(crate) fn check_device(handle: Handle) -> Result<()> {
    require!(handle != Handle::NULL, INVALID_DEVICE, "the device is NULL");
    require!(handle == device(), INVALID_DEVICE, "the device is not one that `clGetDeviceIDs` gave");
    Ok(())
}
