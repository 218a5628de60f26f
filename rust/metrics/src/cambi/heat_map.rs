//! Heat maps: for each input and scale, one file of 16-bit pictures.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::{Path, PathBuf};

use vmafx_twin::{Error, Pair, Result, Size};

use super::SCALES;

pub struct HeatMaps {
    folder: PathBuf,
    /// With the size of their pictures.
    files: Vec<(File, Size)>,
    gain: f64,
}

fn refuse(path: &Path, cause: io::Error) -> Error {
    Error::Output(format!("cannot create '{}' for cambi's heat maps: {cause}", path.display()))
}

impl HeatMaps {
    pub fn create(
        folder: &Path,
        input_numbers: &[i32],
        size: Size,
        speedup: bool,
        brightest: usize,
    ) -> Result<Self> {
        let mut files = Vec::new();
        for input in 0..input_numbers.len().max(1) {
            let number = input_numbers.get(input);
            let own = number.map_or(folder.into(), |n| folder.join(format!("input_{n}")));
            let made = DirBuilder::new().recursive(true).mode(0o770).create(&own);
            made.map_err(|cause| refuse(&own, cause))?;
            let mut named = size;
            for scale in 0..SCALES {
                let path = own.join(format!("cambi_heatmap_scale_{scale}_{named}_16b.gray"));
                let file = File::create(&path).map_err(|cause| refuse(&path, cause))?;
                // As in libvmaf, the name does not show the halving of the speed-up.
                files.push((file, if speedup { named.halved() } else { named }));
                named = named.halved();
            }
        }
        let gain = if brightest == 0 { 0.0 } else { f64::from(u16::MAX) / brightest as f64 };
        Ok(Self { folder: folder.into(), files, gain })
    }

    pub fn write_row(&self, pair: &Pair, scale: usize, y: usize, values: &[f32]) -> Result<()> {
        let (file, size) = &self.files[pair.input * SCALES + scale];
        let words = values.iter().map(|&value| (self.gain * f64::from(value)) as u16);
        let bytes: Vec<u8> = words.flat_map(u16::to_ne_bytes).collect();
        let row = u64::from(pair.frame) * size.height as u64 + y as u64;
        file.write_all_at(&bytes, row * bytes.len() as u64).map_err(|cause| {
            let folder = self.folder.display();
            Error::Output(format!("cannot write cambi's heat maps in '{folder}': {cause}"))
        })
    }
}
