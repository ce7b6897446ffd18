//! Faults that are planted in a kernel's AMD code, or in its launch, are caught.

use crate::machine::{MAIN_TARGETS, Machine, Run, built};

/// The exit status when the virtual GPU stops a kernel.
const STOPPED: i32 = 70;
const KERNEL: &str = "kernel any3d_suite_kernels_census";

fn plant(fault: &str, target: &'static str) -> Run {
    Machine::new(target).run(&built("examples/planted_fault"), fault)
}

#[track_caller]
fn expect_everywhere(fault: &str, status: i32, words: &[&str]) {
    for target in MAIN_TARGETS {
        plant(fault, target).expect(status, words);
    }
}

#[test]
fn the_kernel_is_right_without_a_fault() {
    expect_everywhere("none", 0, &[]);
}

#[test]
fn a_ballot_cut_to_32_bits_loses_half_of_each_wave_of_64() {
    plant("narrow-ballot", "gfx942").expect(1, &["counted 256 of 512 lanes"]);
    plant("narrow-ballot", "gfx1100").expect(0, &[]);
}

#[test]
fn a_spin_lock_in_each_lane_never_ends() {
    expect_everywhere("lock-in-each-lane", STOPPED, &[KERNEL, "never end"]);
}

#[test]
fn a_missing_barrier_is_a_race() {
    expect_everywhere("missing-barrier", STOPPED, &[KERNEL, "a race on LDS"]);
}

#[test]
fn a_write_one_word_past_a_buffer_is_stopped() {
    expect_everywhere("past-the-view", STOPPED, &[KERNEL, "outside"]);
    expect_everywhere("past-the-allocation", STOPPED, &[KERNEL, "outside"]);
}

#[test]
fn an_argument_block_of_the_wrong_size_is_refused() {
    expect_everywhere("longer-arguments", 1, &[KERNEL, "built for other arguments"]);
}

#[test]
fn memory_that_no_group_wrote_holds_poison() {
    expect_everywhere("too-few-groups", 1, &["lane 384 is 0xffdeadbe"]);
}
