//! CAMBI: visible steps in the smooth areas of one picture.

mod banding;
mod heat_map;
mod prepare;
mod visibility;

use vmafx_twin::{Error, Image, Needs, Outputs, Pair, Plane, Planes, Result, Setup, Size, Twin};

use banding::{Banding, Counts};
use heat_map::HeatMaps;
use prepare::Preparation;
use visibility::Steps;

const SCALES: usize = 5;
const LEAST_SIDE: usize = 216;
const WIDEST_WINDOW: usize = 65;
const DEFAULT_FRACTION: f64 = 0.6;

/// How the distorted picture, or the reference, is scored.
struct Side {
    preparation: Preparation,
    banding: Banding,
}

pub struct Cambi {
    distorted: Side,
    reference: Option<Side>,
    /// The first scale is already halved.
    speedup: bool,
    /// How much of each scale is pooled, worst first.
    fraction: f64,
    cap: f64,
    heat_maps: Option<HeatMaps>,
}

#[derive(Default)]
pub struct Scratch {
    picture: Image<u16>,
    spare: Image<u16>,
    mask: Image<u8>,
    spare_mask: Image<u8>,
    counts: Counts,
    /// The values of a scale that are not 0, as bits, which sort like the values.
    found: Vec<u32>,
}

/// The size that two options give, if both are set.
fn stated_size(setup: &Setup, width: &str, height: &str) -> Result<Option<Size>> {
    let size = Size::new(setup.integer(width)?, setup.integer(height)?);
    Ok((size.area() > 0).then_some(size))
}

/// The sizes at which the distorted picture and the reference are scored.
fn working_sizes(setup: &Setup) -> Result<(Size, Size)> {
    let input = setup.format.luma;
    let stated = stated_size(setup, "enc_width", "enc_height")?
        .filter(|size| size.width <= input.width && size.height <= input.height);
    let encode = stated.unwrap_or(input);
    let source = stated_size(setup, "src_width", "src_height")?.unwrap_or(input);
    if encode.width.max(encode.height) < LEAST_SIDE {
        let remedy = stated.map_or("scale the videos up", |_| "raise enc_width and enc_height");
        return Err(Error::Frame(format!(
            "{encode} is too small for cambi, which needs a width or height of at least \
             {LEAST_SIDE}; {remedy} or choose another model or metric"
        )));
    }
    let (across, down) = (source.width.cmp(&encode.width), source.height.cmp(&encode.height));
    if across.is_ne() && across == down.reverse() {
        return Err(Error::Frame(format!(
            "cambi: the source size {source} is larger than the encode size {encode} one way and \
             smaller the other; correct src_width and src_height"
        )));
    }
    Ok((encode, source))
}

impl Side {
    fn new(setup: &Setup, size: Size, speedup: bool) -> Result<Self> {
        let scaled = setup.integer("window_size")? * (size.width + size.height) / 6000;
        let window = if speedup { scaled - scaled / 2 } else { scaled } | 1;
        if window > WIDEST_WINDOW {
            return Err(Error::Frame(format!(
                "cambi's window would be {window} samples wide at {size}, and the limit is \
                 {WIDEST_WINDOW}; lower window_size{}",
                if speedup { "" } else { " or set cambi_high_res_speedup" }
            )));
        }
        let encoded_depth = match setup.integer("enc_bitdepth")? {
            0 => setup.format.depth as usize,
            depth => depth,
        };
        Ok(Self {
            preparation: Preparation::new(setup.format.luma, size, encoded_depth < 10),
            banding: Banding::new(Steps::new(setup)?, window),
        })
    }
}

/// The mean of the `count` largest values, of which those not in `found` are 0.
fn mean_of_largest(found: &mut [u32], count: usize) -> f64 {
    // Values are at least 0.5, so they are whole numbers of this unit and add up exactly.
    const UNITS: f32 = (1 << 24) as f32;
    if found.len() > count {
        found.select_nth_unstable_by(count, |a, b| b.cmp(a));
    }
    let largest = found.iter().take(count).map(|&bits| (f32::from_bits(bits) * UNITS) as u64);
    largest.sum::<u64>() as f64 / f64::from(UNITS) / count as f64
}

impl Cambi {
    /// `draw` gets the scale, the number and the values of each row of the banding maps.
    fn banding(
        &self,
        side: &Side,
        plane: Plane,
        scratch: &mut Scratch,
        mut draw: impl FnMut(usize, usize, &[f32]) -> Result<()>,
    ) -> Result<f64> {
        let Scratch { picture, spare, mask, spare_mask, counts, found } = scratch;
        side.preparation.load(plane, picture)?;
        prepare::find_flat_areas(picture, spare_mask, mask)?;
        let mut total = 0.0;
        for scale in 0..SCALES {
            if scale > 0 || self.speedup {
                prepare::halve(picture, spare)?;
                prepare::halve(mask, spare_mask)?;
            }
            prepare::filter_by_mode(picture, spare)?;
            found.clear();
            side.banding.map(picture, mask, spare, counts, |y, row| {
                found.try_reserve(row.len())?;
                found.extend(row.iter().map(|value| value.to_bits()).filter(|&bits| bits != 0));
                draw(scale, y, row)
            })?;
            let area = picture.size().area();
            let count = ((self.fraction * area as f64) as usize).clamp(1, area);
            total += f64::from(16 >> scale) * mean_of_largest(found, count);
        }
        Ok(total / side.banding.window_area() as f64)
    }
}

impl Twin for Cambi {
    /// The banding of the distorted picture and of the reference.
    type Sums = [f64; 2];
    type Scratch = Scratch;

    fn new(setup: &Setup) -> Result<Self> {
        let (encode, source) = working_sizes(setup)?;
        let lines = setup.integer("cambi_high_res_speedup")?;
        let speedup =
            [1080, 1440, 2160].contains(&lines) && encode.area() >= lines * lines * 16 / 9;
        let distorted = Side::new(setup, encode, speedup)?;
        let reference =
            setup.flag("full_ref")?.then(|| Side::new(setup, source, speedup)).transpose()?;
        let heat_maps = setup.text("heatmaps_path")?.map(|folder| {
            let brightest = distorted.banding.brightest();
            HeatMaps::create(folder.as_ref(), setup.input_numbers, encode, speedup, brightest)
        });
        let topk = setup.number("topk")?;
        Ok(Self {
            distorted,
            reference,
            speedup,
            fraction: if topk == DEFAULT_FRACTION { setup.number("cambi_topk")? } else { topk },
            cap: setup.number("cambi_max_val")?,
            heat_maps: heat_maps.transpose()?,
        })
    }

    fn needs(&self) -> Needs {
        let reference = if self.reference.is_some() { Planes::Luma } else { Planes::None };
        Needs { reference, ..Needs::both(Planes::Luma) }
    }

    fn measure(&self, pair: &Pair, scratch: &mut Scratch) -> Result<[f64; 2]> {
        let draw = |scale, y, row: &[f32]| match &self.heat_maps {
            Some(maps) => maps.write_row(pair, scale, y, row),
            None => Ok(()),
        };
        let distorted = self.banding(&self.distorted, pair.distorted(0), scratch, draw)?;
        let reference = match &self.reference {
            Some(side) => self.banding(side, pair.reference(0), scratch, |_, _, _| Ok(()))?,
            None => 0.0,
        };
        Ok([distorted, reference])
    }

    fn score(&self, [distorted, reference]: [f64; 2], _age: u32, outputs: &mut Outputs) {
        outputs.set("cambi", distorted.min(self.cap));
        outputs.set("cambi_source", reference.min(self.cap));
        outputs.set("cambi_full_reference", (distorted - reference).clamp(0.0, self.cap));
    }
}
