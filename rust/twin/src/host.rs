//! What the host tells a twin, and what it takes back.

use std::ffi::OsStr;

use crate::{Error, Format, Result};

/// The run's warnings. A repeated one is kept once.
pub trait Log {
    fn warn(&self, code: &str, message: &str);
}

/// An option's value. Booleans are 0 or 1, and text may be a path.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Number(f64),
    Text(Option<&'a OsStr>),
}

pub struct Setup<'a> {
    pub metric: &'a str,
    pub format: Format,
    /// The run's number for each distorted video; empty if the run has only one.
    pub input_numbers: &'a [i32],
    /// Every option of the descriptor, already checked against its range.
    pub options: &'a [(&'a str, Value<'a>)],
    pub log: &'a dyn Log,
}

impl Setup<'_> {
    pub fn number(&self, name: &str) -> Result<f64> {
        match self.option(name) {
            Some(Value::Number(number)) => Ok(number),
            _ => Err(self.lacks(name)),
        }
    }

    pub fn integer(&self, name: &str) -> Result<usize> {
        Ok(self.number(name)? as usize)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.number(name)? != 0.0)
    }

    pub fn text(&self, name: &str) -> Result<Option<&OsStr>> {
        match self.option(name) {
            Some(Value::Text(text)) => Ok(text),
            _ => Err(self.lacks(name)),
        }
    }

    /// The value that stands for a text option's word.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text(name)?.unwrap_or_default();
        let found = choices.iter().find(|(word, _)| text == *word);
        found
            .map(|&(_, value)| value)
            .ok_or_else(|| Error::Option(format!("{name} cannot be '{}'", text.to_string_lossy())))
    }

    /// The usual refusal of a frame whose luma is below `width` x `height`.
    pub fn require_size(&self, width: usize, height: usize) -> Result<()> {
        let size = self.format.luma;
        if size.width >= width && size.height >= height {
            return Ok(());
        }
        Err(Error::Frame(format!(
            "{size} is too small for {}, which needs at least {width}x{height}; scale the videos \
             up or choose another model or metric",
            self.metric
        )))
    }

    fn option(&self, name: &str) -> Option<Value<'_>> {
        self.options.iter().find(|(own, _)| *own == name).map(|&(_, value)| value)
    }

    fn lacks(&self, name: &str) -> Error {
        Error::Option(format!("{} has no option '{name}' of that type", self.metric))
    }
}

/// The results for one input. The host reports those that the options ask for.
pub struct Outputs<'a> {
    pub names: &'a [String],
    pub values: &'a mut [f64],
    pub log: &'a dyn Log,
}

impl Outputs<'_> {
    /// Panics if the descriptor has no output of that name.
    pub fn set(&mut self, name: &str, value: f64) {
        match self.names.iter().position(|own| own == name) {
            Some(position) => self.values[position] = value,
            None => panic!("the descriptor has no output '{name}'"),
        }
    }
}

/// A frame that is needed has not come yet; the host will ask again.
#[derive(Debug, PartialEq, Eq)]
pub struct Pending;

/// The values of the descriptor's base output, around the frame to settle.
pub struct Timeline<'a> {
    /// The number of the frame to settle.
    pub frame: usize,
    /// The number of the frame of `values[0]`.
    pub first: usize,
    pub values: &'a [f64],
    /// The video has no frame after these.
    pub ended: bool,
}

impl Timeline<'_> {
    /// `None` past the end of the video.
    pub fn at(&self, frame: usize) -> Result<Option<f64>, Pending> {
        let position = frame.checked_sub(self.first).expect("a frame beyond frames_before");
        match self.values.get(position) {
            None if !self.ended => Err(Pending),
            value => Ok(value.copied()),
        }
    }
}
