//! The boundary with C, and the only crate with `unsafe`. No panic leaves it.
//!
//! Every function asks the same of its caller: pointers are valid for the call, for as many
//! elements as their counts say, and strings end with a zero.
#![deny(unsafe_op_in_unsafe_fn)]
#![allow(clippy::missing_safety_doc)] // stated once, above

mod failure;
#[cfg(test)]
mod layout;
mod model;
#[cfg(test)]
mod tests;
mod twin;
mod types;
mod views;

pub use model::*;
pub use twin::*;
pub use types::*;
