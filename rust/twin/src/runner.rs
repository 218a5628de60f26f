//! A twin with its types erased, as the boundary holds it.

use std::array;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Needs, Outputs, Pair, Pending, Result, Setup, Timeline, Twin};

pub const WORDS: usize = 16;
pub type Words = [u64; WORDS];

/// A result that fits the words which the host keeps for a frame.
pub trait Sums {
    fn to_words(&self) -> Words;
    fn from_words(words: &Words) -> Self;
}

impl<const N: usize> Sums for [u64; N] {
    fn to_words(&self) -> Words {
        let mut words = [0; WORDS];
        words[..N].copy_from_slice(self);
        words
    }

    fn from_words(words: &Words) -> Self {
        array::from_fn(|i| words[i])
    }
}

impl<const N: usize> Sums for [f64; N] {
    fn to_words(&self) -> Words {
        self.map(f64::to_bits).to_words()
    }

    fn from_words(words: &Words) -> Self {
        array::from_fn(|i| f64::from_bits(words[i]))
    }
}

/// [`Twin`], in a form that can stand behind a pointer.
pub trait Runner: Sync {
    fn needs(&self) -> Needs;
    fn measure(&self, pair: &Pair) -> Result<Words>;
    fn score(&self, words: &Words, age: u32, outputs: &mut Outputs);
    fn settle(&self, timeline: &Timeline, outputs: &mut Outputs) -> Result<(), Pending>;
    fn aggregate(&self, totals: &[u128; WORDS], frames: u64, outputs: &mut Outputs);
}

pub type Start = fn(&Setup) -> Result<Box<dyn Runner>>;

pub fn start<T: Twin>(setup: &Setup) -> Result<Box<dyn Runner>> {
    Ok(Box::new(Running { twin: T::new(setup)?, idle: Mutex::default() }))
}

struct Running<T: Twin> {
    twin: T,
    idle: Mutex<Vec<T::Scratch>>,
}

impl<T: Twin> Running<T> {
    fn idle(&self) -> MutexGuard<'_, Vec<T::Scratch>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Twin> Runner for Running<T> {
    fn needs(&self) -> Needs {
        self.twin.needs()
    }

    fn measure(&self, pair: &Pair) -> Result<Words> {
        let mut scratch = self.idle().pop().unwrap_or_default();
        let sums = self.twin.measure(pair, &mut scratch)?;
        self.idle().push(scratch);
        Ok(sums.to_words())
    }

    fn score(&self, words: &Words, age: u32, outputs: &mut Outputs) {
        self.twin.score(Sums::from_words(words), age, outputs);
    }

    fn settle(&self, timeline: &Timeline, outputs: &mut Outputs) -> Result<(), Pending> {
        self.twin.settle(timeline, outputs)
    }

    fn aggregate(&self, totals: &[u128; WORDS], frames: u64, outputs: &mut Outputs) {
        self.twin.aggregate(totals, frames, outputs);
    }
}
