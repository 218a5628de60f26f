//! Has the C compiler confirm every size and offset in the committed header.

use std::io::Write;
use std::mem::{align_of, size_of, MaybeUninit};
use std::process::{Command, Stdio};
use std::{env, ptr};

use crate::types::*;

const HEADER: &str = include_str!("../../../src/twin/abi.h");

fn size_at<T>(_: *const T) -> usize {
    size_of::<T>()
}

/// Pairs of a C expression and its value. Leaving a field out does not compile.
macro_rules! facts {
    ($($name:ident { $($field:ident)* })*) => {{
        let mut facts = Vec::new();
        $(
            let _ = |$name { $($field: _),* }: $name| ();
            let name = stringify!($name);
            let place = MaybeUninit::<$name>::uninit();
            facts.push((format!("sizeof({name})"), size_of::<$name>()));
            facts.push((format!("_Alignof({name})"), align_of::<$name>()));
            $(
                // SAFETY: only the address is taken.
                let at = unsafe { ptr::addr_of!((*place.as_ptr()).$field) };
                let field = stringify!($field);
                facts.push((format!("offsetof({name}, {field})"), at as usize - place.as_ptr() as usize));
                facts.push((format!("sizeof((({name} *)0)->{field})"), size_at(at)));
            )*
        )*
        facts
    }};
}

#[test]
fn c_agrees_on_every_size_and_offset() {
    let mut facts = facts! {
        VxRustError { status message }
        VxRustLog { user warn }
        VxRustOption { name is_text number text }
        VxRustFormat { width height depth has_chroma half_width_chroma half_height_chroma }
        VxRustSetup { metric format inputs input_numbers options option_count outputs output_count log }
        VxRustNeeds {
            reference_planes distorted_planes reference_history frames_before frames_after
            every_frame
        }
        VxRustPicture { data stride }
        VxRustPair { frame input references distorted }
        VxRustSums { words }
        VxRustTotals { low high frames }
        VxRustTimeline { frame first values count ended }
        VxRustRegression {
            feature_count gamma rho vectors vector_count normalised slopes intercepts
            corrects_chroma correction_strength chroma_feature luma_feature
        }
        VxRustScale {
            transformed has_term term knots knot_count at_most_input at_least_input clipped clip
        }
    };
    let declared =
        HEADER.lines().filter(|line| line.starts_with("typedef struct") && line.ends_with('{'));
    let covered = facts.iter().filter(|(expression, _)| expression.starts_with("_Alignof"));
    assert_eq!(covered.count(), declared.count(), "a structure is missing here");
    facts.push(("VX_RUST_STATUS_PANIC".into(), VxRustStatus::Panic as usize));

    let mut compiler = Command::new("sh")
        .args(["-c", "$0 -fsyntax-only -w -x c -", &env::var("CC").unwrap_or_else(|_| "cc".into())])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let mut source = compiler.stdin.take().unwrap();
    writeln!(source, "{HEADER}").unwrap();
    for (expression, value) in facts {
        writeln!(source, "_Static_assert({expression} == {value}, \"{expression}\");").unwrap();
    }
    drop(source);
    assert!(compiler.wait().unwrap().success());
}
