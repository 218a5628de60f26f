//! Measures video quality with VMAF and its companion metrics, through libvmafx.
//!
//! A [`Context`] scores one reference against one or more distorted *inputs*, once:
//!
//! 1. Ask: [`add_model`](Context::add_model) and [`add_feature`](Context::add_feature).
//! 2. Score: [`score_files`](Context::score_files); or [`start`](Context::start),
//!    [`submit`](Context::submit) for each frame, and [`finish`](Context::finish).
//! 3. Read: [`pool`](Context::pool), [`scores`](Context::scores), [`series`](Context::series),
//!    [`receipt`](Context::receipt) or [`write_log`](Context::write_log).
//!
//! ```
//! use vmafx::{Chroma, Context, Format, Frame, Pool};
//!
//! let mut context = Context::builder().threads(vmafx::core_count()).build()?;
//! context.add_model("vmaf_v0.6.1")?;
//! context.add_feature("psnr")?;
//!
//! let format = Format { width: 64, height: 48, depth: 8, chroma: Chroma::Yuv420 };
//! context.start(format, None)?;
//! for index in 0..3 {
//!     let source: Vec<u8> = (0..64 * 48 * 3 / 2).map(|at| (at * 7 + index) as u8).collect();
//!     let encode: Vec<u8> = source.iter().map(|sample| sample & 0xf0).collect();
//!     context.submit(index, &Frame::packed(&source, format), [&Frame::packed(&encode, format)])?;
//! }
//! context.finish()?;
//!
//! for score in context.scores(0, "vmaf", ..)? {
//!     println!("frame {}: {:.2}", score.frame, score.value);
//! }
//! assert!(context.pool(0, "psnr_y", Pool::Mean, ..)? < 40.0);
//! # Ok::<(), vmafx::Error>(())
//! ```
//!
//! # Callbacks
//!
//! The library runs your code for warnings, notes and progress, and when it drops the owner of a
//! [lent frame](Frame::lend). A panic there never unwinds into C: the call that is running, or the
//! next that asks or scores, returns [`ErrorKind::Panic`].
//!
//! All but the progress callback may run on the library's threads while it holds locks. So every
//! context refuses calls from within them, and one that is dropped there is leaked.

#![warn(missing_docs, unsafe_op_in_unsafe_fn)]

mod builder;
mod callbacks;
mod context;
mod error;
mod files;
mod frame;
mod log;
mod scores;
mod submit;
mod text;
mod video;

pub use builder::Builder;
pub use callbacks::Message;
pub use context::Context;
pub use error::{Error, ErrorKind, Result};
pub use files::{Files, Input, Progress};
pub use frame::{Frame, Plane, Sample};
pub use log::{Log, LogFormat};
pub use scores::{Pool, Score, Series, SeriesKind};
pub use submit::Needs;
pub use video::{Chroma, Colour, Format, Range, Video};

use vmafx_sys as sys;

/// The version of the library that is loaded.
pub fn version() -> String {
    // SAFETY: the result is a static string.
    unsafe { text::copy(sys::vmafx_version()) }
}

/// The cores that this process may use, by its affinity and its quota.
pub fn core_count() -> u32 {
    // SAFETY: it has no conditions.
    unsafe { sys::vmafx_core_count() }
}

/// What [`describe`] can list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic {
    /// The built-in models.
    Models,
    /// The metrics, with their options.
    Features,
    /// The back ends. Listing them starts each device.
    Backends,
    /// What [`Files::option`] takes.
    Options,
}

/// What the library offers, as JSON.
pub fn describe(topic: Topic) -> Result<String> {
    let topic = match topic {
        Topic::Models => sys::VMAFX_TOPIC_MODELS,
        Topic::Features => sys::VMAFX_TOPIC_FEATURES,
        Topic::Backends => sys::VMAFX_TOPIC_BACKENDS,
        Topic::Options => sys::VMAFX_TOPIC_OPTIONS,
    };
    // SAFETY: on success the text is ours to free.
    unsafe { text::receive(|json, error| sys::vmafx_describe(topic, json, error)) }
}
