//! The framework of the twins: a metric in Rust is one implementation of [`Twin`].
#![forbid(unsafe_code)]

mod error;
mod host;
mod image;
mod picture;
mod runner;

pub use error::{Error, Result};
pub use host::{Log, Outputs, Pending, Setup, Timeline, Value};
pub use image::{zeroed, Image};
pub use picture::{mirror, Format, Pair, Picture, Plane, Size};
pub use runner::{start, Runner, Start, Sums, Words, WORDS};

/// A metric with one set of options, for one frame format.
///
/// Its options, output names and flags are those of the C descriptor of the same name.
pub trait Twin: Sized + Sync + 'static {
    /// What is left of the pixels of one frame.
    type Sums: Sums;
    /// Buffers that one thread has to itself, and that later frames reuse.
    type Scratch: Default + Send;

    /// Reads the options, and refuses a format that it cannot measure.
    fn new(setup: &Setup) -> Result<Self>;

    fn needs(&self) -> Needs;

    /// The pixel work. It runs on many threads at once, in any order of frames.
    fn measure(&self, pair: &Pair, scratch: &mut Self::Scratch) -> Result<Self::Sums>;

    /// Sets a frame's outputs. `age` frames of this input came before it.
    fn score(&self, sums: Self::Sums, age: u32, outputs: &mut Outputs);

    /// Sets the outputs that depend on neighbouring frames.
    fn settle(&self, _timeline: &Timeline, _outputs: &mut Outputs) -> Result<(), Pending> {
        Ok(())
    }

    /// Sets the outputs of the whole video, from integer sums added over its frames.
    fn aggregate(&self, _totals: &[u128; WORDS], _frames: u64, _outputs: &mut Outputs) {}
}

/// What the host must provide. Reading anything else is a panic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub reference: Planes,
    pub distorted: Planes,
    /// Earlier reference frames that `measure` reads.
    pub reference_history: u32,
    /// Neighbours that a frame's outputs depend on.
    pub frames_before: u32,
    pub frames_after: u32,
    /// Also measure the frames that subsampling leaves out.
    pub every_frame: bool,
}

impl Needs {
    /// The same planes of both pictures, and no other frame.
    pub fn both(planes: Planes) -> Self {
        Self { reference: planes, distorted: planes, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Planes {
    #[default]
    None = 0,
    Luma = 0b001,
    Chroma = 0b110,
    All = 0b111,
}

impl Planes {
    pub fn contains(self, plane: usize) -> bool {
        (self as usize >> plane) & 1 == 1
    }
}
