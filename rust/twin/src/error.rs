use std::collections::TryReserveError;

/// A refusal or a failure, with a message for the user.
#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    Option(String),
    Frame(String),
    Output(String),
    Memory,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::Memory
    }
}
