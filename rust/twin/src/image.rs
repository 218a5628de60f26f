//! Buffers whose size follows the video's. Running out of memory is an error, not an abort.

use std::slice::{ChunksExact, ChunksExactMut};

use crate::{Result, Size};

pub fn zeroed<T: Clone + Default>(length: usize) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(length)?;
    buffer.resize(length, T::default());
    Ok(buffer)
}

/// A plane of a twin's own, which keeps its memory when it shrinks.
#[derive(Default)]
pub struct Image<T> {
    size: Size,
    samples: Vec<T>,
}

impl<T: Clone + Default> Image<T> {
    /// The samples are stale afterwards.
    pub fn resize(&mut self, size: Size) -> Result<()> {
        if self.samples.len() < size.area() {
            self.samples = zeroed(size.area())?;
        }
        self.size = size;
        Ok(())
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.samples[y * self.size.width..][..self.size.width]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.samples[y * self.size.width..][..self.size.width]
    }

    pub fn rows(&self) -> ChunksExact<'_, T> {
        self.samples[..self.size.area()].chunks_exact(self.size.width)
    }

    pub fn rows_mut(&mut self) -> ChunksExactMut<'_, T> {
        self.samples[..self.size.area()].chunks_exact_mut(self.size.width)
    }
}
