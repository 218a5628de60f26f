//! The total absolute difference of luma: the smallest example of a metric.

use vmafx_twin::{Needs, Outputs, Pair, Planes, Result, Setup, Twin};

pub struct Tad {
    largest_sum: f64,
}

impl Twin for Tad {
    type Sums = [u64; 1];
    type Scratch = ();

    fn new(setup: &Setup) -> Result<Self> {
        let peak = f64::from((1 << setup.format.depth) - 1);
        Ok(Self { largest_sum: setup.format.luma.area() as f64 * peak })
    }

    fn needs(&self) -> Needs {
        Needs::both(Planes::Luma)
    }

    fn measure(&self, pair: &Pair, _: &mut ()) -> Result<[u64; 1]> {
        Ok([pair.sum_differences(0, u64::from)?])
    }

    fn score(&self, [sum]: [u64; 1], _age: u32, outputs: &mut Outputs) {
        outputs.set("tad", sum as f64 / self.largest_sum);
        outputs.set("tad_sad", sum as f64);
    }
}
