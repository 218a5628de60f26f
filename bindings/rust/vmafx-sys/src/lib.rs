//! The declarations of `vmafx.h`, under their C names. The header is their reference, and the crate
//! `vmafx` is the safe interface.
//!
//! `Default` stands for `VMAFX_INIT`: it sets `size`, and zeroes the rest.
//!
//! ```
//! use vmafx_sys::*;
//!
//! let config = VmafxConfig { threads: 2, ..Default::default() };
//! let mut context = std::ptr::null_mut();
//! unsafe {
//!     assert_eq!(vmafx_create(&mut context, &config, std::ptr::null_mut()), VMAFX_OK);
//!     vmafx_destroy(context);
//! }
//! ```
//!
//! The build links the shared library from the folder `VMAFX_LIB_DIR`, or else asks pkg-config.

mod constants;
mod functions;
mod structures;

pub use constants::*;
pub use functions::*;
pub use structures::*;
