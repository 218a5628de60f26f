//! One binary, since linking takes longer than these tests do. That the scores are the program's is
//! tested from outside the crate.

mod callbacks;
mod errors;
mod frames;
mod results;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use vmafx::{Builder, Chroma, Context, ErrorKind, Files, Format, Frame, Result, Score};

const FORMAT: Format = Format { width: 48, height: 32, depth: 8, chroma: Chroma::Yuv420 };
const LUMA: usize = 48 * 32;
const FRAMES: u32 = 8;

/// Side 0 is the reference.
fn picture(side: u32, index: u32) -> Vec<u8> {
    let sample =
        |at: u32| (at * at / 97 + at * index * index / 13 + side * (at % (3 + index))) as u8;
    (0..LUMA as u32 * 3 / 2).map(sample).collect()
}

fn asked(builder: Builder) -> Context {
    let mut context = builder.build().unwrap();
    context.add_feature("psnr=enable_apsnr=true").unwrap();
    context.add_feature("motion").unwrap();
    context
}

fn started(builder: Builder) -> Context {
    let mut context = asked(builder);
    context.start(FORMAT, None).unwrap();
    context
}

fn submit(context: &mut Context, index: u32) -> Result<()> {
    let [reference, distorted] = [0, 1].map(|side| picture(side, index));
    context.submit(index, &Frame::packed(&reference, FORMAT), [&Frame::packed(&distorted, FORMAT)])
}

fn scored(builder: Builder) -> Context {
    let mut context = started(builder);
    (0..FRAMES).for_each(|index| submit(&mut context, index).unwrap());
    context.finish().unwrap();
    context
}

fn table(context: &Context, input: usize, frames: std::ops::Range<u32>) -> Vec<Vec<Score>> {
    let read = |name| context.scores(input, name, frames.clone()).unwrap();
    let table = ["psnr_y", "psnr_cb", "psnr_cr", "integer_motion2"].map(read);
    assert!(table.iter().all(|series| series.len() == frames.len()));
    table.into()
}

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// A temporary folder with the two sides as raw video.
struct Desk(PathBuf);

impl Desk {
    fn new(name: &str) -> Self {
        let folder = env::temp_dir().join(format!("vmafx-{name}-{}", process::id()));
        fs::create_dir_all(&folder).unwrap();
        for side in [0, 1] {
            let video: Vec<_> = (0..FRAMES).flat_map(|index| picture(side, index)).collect();
            fs::write(folder.join(format!("{side}.yuv")), video).unwrap();
        }
        Self(folder)
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn files(&self) -> Files {
        Files::new(self.path("0.yuv"), [self.path("1.yuv")]).raw_format(FORMAT)
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).unwrap();
    }
}
