use std::ops::ControlFlow::{Break, Continue};
use std::panic::panic_any;
use std::sync::{mpsc, Arc, Mutex};

use vmafx::ErrorKind::{Cancelled, Panic, Usage};

use crate::*;

/// It draws a note at once, and a warning about the size when it starts.
const MISFIT: &str = "vmaf_4k_v0.6.1:cambi.topk=0.5";

/// Runs a function when it is dropped.
struct Parting<F: FnMut()>(F);

impl<F: FnMut()> Drop for Parting<F> {
    fn drop(&mut self) {
        self.0()
    }
}

fn lent_with(parting: impl FnMut() + Send + Sync + 'static) -> Frame<'static> {
    Frame::lend((picture(0, 0), Parting(parting)), |(samples, _)| Frame::packed(samples, FORMAT))
}

fn score_misfit(builder: Builder, desk: &Desk) -> Result<()> {
    let mut context = builder.threads(2).build()?;
    context.add_model(MISFIT)?;
    context.score_files(&desk.files())
}

#[test]
fn warnings_and_notes_reach_their_own_listeners() {
    let ((warn, warnings), (note, notes)) = (mpsc::channel(), mpsc::channel());
    let builder = Context::builder()
        .on_warning(move |message| warn.send(message).unwrap())
        .on_note(move |message| note.send(message).unwrap());
    score_misfit(builder, &Desk::new("listeners")).unwrap();
    // These end only because the context has dropped its listeners.
    let (warnings, notes) = (Vec::from_iter(warnings), Vec::from_iter(notes));
    assert!(warnings.iter().any(|one| one.code == "model_fit"), "{warnings:?}");
    assert!(warnings.iter().all(|one| one.code != "unused_option"), "{warnings:?}");
    let unused = notes.iter().find(|one| one.code == "unused_option").unwrap();
    assert!(unused.input.is_none() && unused.text.contains("cambi"), "{unused:?}");
}

#[test]
fn a_panic_in_a_listener_is_an_error() {
    let desk = Desk::new("panics");
    let builder = Context::builder().on_warning(|message| panic!("heard {}", message.code));
    assert_fails(score_misfit(builder, &desk), Panic, "for warnings panicked: heard");
    let builder = Context::builder().on_note(|_| panic!("plain"));
    assert_fails(score_misfit(builder, &desk), Panic, "for notes panicked: plain");
    let builder = Context::builder().on_note(|_| panic_any(Parting(|| panic!("again"))));
    assert_fails(score_misfit(builder, &desk), Panic, "no message");
}

#[test]
fn progress_counts_frames_and_can_cancel_or_panic() {
    let desk = Desk::new("progress");
    let mut heard = Vec::new();
    let outcome = asked(Context::builder()).score_files_with_progress(&desk.files(), |progress| {
        heard.push((progress.done, progress.total));
        Continue(())
    });
    assert_eq!((outcome, heard.last()), (Ok(()), Some(&(FRAMES.into(), Some(FRAMES.into())))));

    let mut context = asked(Context::builder());
    let stop = |progress: vmafx::Progress| if progress.done < 2 { Continue(()) } else { Break(()) };
    assert_fails(context.score_files_with_progress(&desk.files(), stop), Cancelled, "");
    assert!((2..FRAMES as usize).contains(&context.scores(0, "psnr_y", ..).unwrap().len()));

    let mut context = asked(Context::builder().threads(2));
    let outcome = context.score_files_with_progress(&desk.files(), |_| panic!("enough"));
    assert_fails(outcome, Panic, "for progress panicked: enough");
}

#[test]
fn a_panic_in_a_release_is_an_error() {
    for threads in [0, 2] {
        let mut context = started(Context::builder().threads(threads));
        let frame = lent_with(|| panic!("bad pool"));
        context.submit(0, &frame, [&frame]).unwrap();
        drop(frame);
        assert_fails(context.finish(), Panic, "dropping a lent frame panicked: bad pool");
        assert_eq!(context.scores(0, "psnr_y", ..).unwrap().len(), 1);
    }
}

#[test]
fn a_panic_as_the_context_is_dropped_is_contained() {
    let mut context = started(Context::builder());
    let witness = Arc::new(());
    let held = witness.clone();
    let frame = lent_with(move || panic!("{held:?}"));
    context.submit(0, &frame, [&frame]).unwrap();
    drop(frame);
    assert_eq!(Arc::strong_count(&witness), 2);
    drop(context);
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn a_worker_can_neither_use_nor_destroy_its_context() {
    let shared = Arc::new(Mutex::new(Some(started(Context::builder().threads(2)))));
    let (report, reports) = mpsc::channel();
    let (stolen, report) = (shared.clone(), Mutex::new(report));
    let frame = lent_with(move || {
        let mut context = stolen.lock().unwrap().take().unwrap();
        let outcomes = [context.finish(), context.series(0).map(drop)];
        drop(context);
        report.lock().unwrap().send(outcomes).unwrap();
    });
    let samples = picture(1, 0);
    let plain = Frame::packed(&samples, FORMAT);
    // Once frame 0 is scored, only the history holds it; a worker lets it go after frame 1.
    let mut guard = shared.lock().unwrap();
    let context = guard.as_mut().unwrap();
    context.submit(0, &frame, [&plain]).unwrap();
    drop(frame);
    context.wait().unwrap();
    context.submit(1, &plain, [&plain]).unwrap();
    drop(guard);
    for outcome in reports.recv().unwrap() {
        assert_fails(outcome, Usage, "within a callback");
    }
}
