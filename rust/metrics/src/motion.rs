//! How much the reference changes: the mean size of the blurred difference of two frames.

use vmafx_twin::{
    mirror, zeroed, Image, Needs, Outputs, Pair, Pending, Planes, Result, Setup, Size, Timeline,
    Twin,
};

const RADIUS: usize = 2;
const TAPS: usize = 2 * RADIUS + 1;

pub struct Motion {
    area: f64,
    /// How many frames lie between the two that are compared.
    lag: usize,
    weight: f64,
    cap: f64,
    blend_factor: f64,
    blend_offset: f64,
    moving_average: bool,
}

/// The filter (3571, 16004, 26386, 16004, 3571), rounded at bit `shift`. Halving the taps keeps
/// the sum in 32 bits and changes no result.
fn blur([a, b, centre, c, d]: [i32; TAPS], shift: u32) -> i32 {
    let (near, far) = (b + c, a + d);
    let half = 13193 * centre + 8002 * near + 1785 * far + (far >> 1);
    (half + (1 << (shift - 2))) >> (shift - 1)
}

impl Motion {
    fn is_zero(&self) -> bool {
        self.weight == 0.0 || self.cap == 0.0
    }

    fn motion2(&self, timeline: &Timeline, frame: usize) -> Result<f64, Pending> {
        if frame < self.lag {
            return Ok(0.0);
        }
        let known = |frame| timeline.at(frame).map(Option::unwrap_or_default);
        let earlier = frame + 1 - self.lag;
        Ok(match timeline.at(frame + 1)? {
            None => known(frame)?,
            Some(next) if earlier < self.lag => next,
            Some(next) => next.min(known(earlier)?),
        })
    }

    /// The first frames have nothing to compare with, and borrow from the first one that has.
    fn blended(&self, timeline: &Timeline, frame: usize) -> Result<f64, Pending> {
        let motion = if frame < self.lag {
            timeline.at(self.lag)?.unwrap_or_default()
        } else {
            self.motion2(timeline, frame)?
        };
        let kept = motion * self.blend_factor;
        Ok((kept + (1.0 - self.blend_factor) * motion.min(self.blend_offset)).min(self.cap))
    }
}

impl Twin for Motion {
    type Sums = [u64; 1];
    /// The last rows of the difference.
    type Scratch = Image<i32>;

    fn new(setup: &Setup) -> Result<Self> {
        setup.require_size(RADIUS + 1, RADIUS + 1)?;
        let force_zero = setup.flag("motion_force_zero")?;
        Ok(Self {
            area: setup.format.luma.area() as f64,
            lag: 1 + usize::from(setup.flag("motion_five_frame_window")?),
            weight: if force_zero { 0.0 } else { setup.number("motion_fps_weight")? },
            cap: setup.number("motion_max_val")?,
            blend_factor: setup.number("motion_blend_factor")?,
            blend_offset: setup.number("motion_blend_offset")?,
            moving_average: setup.flag("motion_moving_average")?,
        })
    }

    fn needs(&self) -> Needs {
        let lag = self.lag as u32;
        Needs {
            reference: if self.is_zero() { Planes::None } else { Planes::Luma },
            distorted: Planes::None,
            reference_history: if self.is_zero() { 0 } else { lag },
            frames_before: 2 * lag - 1 + u32::from(self.moving_average),
            frames_after: lag,
            every_frame: true,
        }
    }

    fn measure(&self, pair: &Pair, ring: &mut Image<i32>) -> Result<[u64; 1]> {
        if self.is_zero() {
            return Ok([0]);
        }
        let (earlier, later) = (pair.earlier_reference(self.lag, 0), pair.reference(0));
        let Size { width, height } = later.size;
        let (mut before, mut after) = (earlier.new_row()?, later.new_row()?);
        let mut line = zeroed::<i32>(width + 2 * RADIUS)?;
        ring.resize(Size::new(width, TAPS))?;

        let mut unread = 0..height;
        let mut sum = 0;
        for y in 0..height {
            for row in unread.by_ref().take(if y == 0 { RADIUS + 1 } else { 1 }) {
                earlier.read(row, &mut before);
                later.read(row, &mut after);
                for ((step, &a), &b) in ring.row_mut(row % TAPS).iter_mut().zip(&before).zip(&after)
                {
                    *step = i32::from(a) - i32::from(b);
                }
            }
            let [a, b, c, d, e] = [-2, -1, 0, 1, 2]
                .map(|k| &ring.row(mirror(y as isize + k, height) % TAPS)[..width]);
            for (x, blurred) in line[RADIUS..][..width].iter_mut().enumerate() {
                *blurred = blur([a[x], b[x], c[x], d[x], e[x]], later.depth);
            }
            for k in 1..=RADIUS {
                line[RADIUS - k] = line[RADIUS + k];
                line[RADIUS + width - 1 + k] = line[RADIUS + width - 1 - k];
            }
            let sizes = line.windows(TAPS).map(|w| blur([w[0], w[1], w[2], w[3], w[4]], 16));
            sum += sizes.map(|z| u64::from(z.unsigned_abs())).sum::<u64>();
        }
        Ok([sum])
    }

    fn score(&self, [sum]: [u64; 1], age: u32, outputs: &mut Outputs) {
        let motion = if (age as usize) < self.lag {
            0.0
        } else {
            (sum as f64 / 256.0 / self.area * self.weight).min(self.cap)
        };
        outputs.set("VMAF_integer_feature_motion_sad_score", motion);
        outputs.set("integer_motion", motion);
    }

    fn settle(&self, timeline: &Timeline, outputs: &mut Outputs) -> Result<(), Pending> {
        let frame = timeline.frame;
        let mut motion3 = self.blended(timeline, frame)?;
        if self.moving_average && frame >= self.lag {
            motion3 = (motion3 + self.blended(timeline, frame - 1)?) / 2.0;
        }
        outputs.set("integer_motion2", self.motion2(timeline, frame)?);
        outputs.set("integer_motion3", motion3);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halved_taps_round_like_the_whole_ones() {
        let levels = [-65535, -32768, -3, 0, 1, 2, 255, 65535];
        for code in 0..levels.len().pow(5) {
            let samples = [0, 3, 6, 9, 12].map(|bit| levels[(code >> bit) & 7]);
            let taps = [3571, 16004, 26386, 16004, 3571];
            let sum: i64 = samples.iter().zip(taps).map(|(&s, tap)| i64::from(s) * tap).sum();
            assert_eq!(i64::from(blur(samples, 16)), (sum + (1 << 15)) >> 16);
        }
    }
}
