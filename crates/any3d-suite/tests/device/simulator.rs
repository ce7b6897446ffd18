//! The lane simulator catches planted faults.

use any3d::Device;
use any3d_device::{GroupKernel, Lane, MapKernel, Out, SharedMemory, arguments, entry_point};
use any3d_suite::KERNELS;

arguments! {
    enum Fault {
        None,
        ReturnBeforeBarrier,
        BarrierInBothBranches,
        BallotInBranch,
        MissingBarrier,
        PastShared,
        PastBuffer,
        WaitForAnyGroup,
        AssumeWavesOf32,
    }
}

arguments! {
    /// Without a fault, writes each lane's mirror lane.
    struct Mirror<'a> {
        fault: Fault,
        results: Out<'a, u32>,
    }
}

impl GroupKernel for Mirror<'_> {
    const LANES: u32 = 128;
    const SHARED_BYTES: usize = 512;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (all, own) = (shared.take::<u32>(128), lane.index());
        let planted = |fault| u32::from(self.fault == fault);
        let position =
            if self.fault == Fault::AssumeWavesOf32 { lane.wave() * 32 + lane.index_in_wave() } else { own };
        all.set(position + planted(Fault::PastShared), own);
        match self.fault {
            Fault::ReturnBeforeBarrier if own >= 64 => return,
            Fault::BarrierInBothBranches if own >= 64 => lane.barrier(),
            Fault::BallotInBranch if own == 3 => _ = lane.ballot(true),
            Fault::WaitForAnyGroup => loop {
                lane.pause();
            },
            Fault::MissingBarrier => {}
            _ => lane.barrier(),
        }
        self.results
            .set(lane.group() * 128 + (own + planted(Fault::PastBuffer)) as usize, all.get(127 - own));
    }

    fn run_serial(&self, group: usize) {
        (0..128).for_each(|own| self.results.set(group * 128 + own, 127 - own as u32));
    }
}

entry_point!(group mirror: Mirror<'_>);

fn mirror(fault: Fault, wave_width: u32, seed: u64) -> Result<Vec<u32>, String> {
    let device = Device::simulator(wave_width, seed).unwrap();
    let mut results = device.allocate(512).unwrap();
    device
        .groups(&KERNELS, 4, Mirror { fault, results: results.out() })
        .map_err(|error| error.to_string())?;
    Ok(results.download().unwrap())
}

fn right() -> Vec<u32> {
    (0..512).map(|index| 127 - index % 128).collect()
}

#[test]
fn broken_rules_fail_the_launch_and_say_where() {
    let expectations = [
        (
            Fault::ReturnBeforeBarrier,
            ["not all lanes reach the barrier at", "simulator.rs", "lane 64 has returned"],
        ),
        (
            Fault::BarrierInBothBranches,
            ["not all lanes reach the barrier at", "simulator.rs", "waits at the barrier at"],
        ),
        (
            Fault::BallotInBranch,
            ["not all lanes reach", "simulator.rs", "lane 3 waits at the wave operation at"],
        ),
        (Fault::PastShared, ["trapped", "index 128 is out of bounds", "128 elements"]),
        (Fault::PastBuffer, ["trapped", "index 512 is out of bounds", "512 elements"]),
        (Fault::WaitForAnyGroup, ["kernel device_mirror", "wait", "no running group"]),
    ];
    for width in [32, 64] {
        for (fault, words) in expectations {
            let error = mirror(fault, width, 0).unwrap_err();
            assert!(words.iter().all(|word| error.contains(word)), "{fault:?} at width {width}: {error}");
        }
        assert_eq!(mirror(Fault::None, width, 0), Ok(right()));
    }
}

#[test]
fn a_missing_barrier_gives_a_wrong_result_that_the_seed_repeats() {
    for width in [32, 64] {
        let wrong = mirror(Fault::MissingBarrier, width, 7).unwrap();
        assert!(wrong.iter().any(|&value| f32::from_bits(value).is_nan()), "no poison was read");
        assert_eq!(mirror(Fault::MissingBarrier, width, 7).unwrap(), wrong);
        assert!((0..5).any(|seed| mirror(Fault::MissingBarrier, width, seed).unwrap() != wrong));
    }
}

#[test]
fn assuming_a_wave_width_fails_at_the_other() {
    assert_eq!(mirror(Fault::AssumeWavesOf32, 32, 0), Ok(right()));
    assert_ne!(mirror(Fault::AssumeWavesOf32, 64, 0), Ok(right()));
}

#[test]
fn new_and_reused_buffers_are_poisoned() {
    let device = Device::simulator(32, 0).unwrap();
    drop(device.zeros::<f32>(100).unwrap());
    for len in [100, 10_000] {
        assert!(device.allocate::<f32>(len).unwrap().download().unwrap().iter().all(|value| value.is_nan()));
    }
}

arguments! {
    struct Fill<'a> {
        results: Out<'a, u32>,
    }
}

impl MapKernel for Fill<'_> {
    fn run(&self, index: usize) {
        self.results.set(index, 1);
    }
}

entry_point!(map fill: Fill<'_>);

#[test]
fn a_map_kernel_past_its_buffer_fails() {
    let device = Device::simulator(64, 0).unwrap();
    let mut results = device.allocate(300).unwrap();
    let error = device.map(&KERNELS, 301, Fill { results: results.out() }).unwrap_err().to_string();
    assert!(error.contains("index 300 is out of bounds"), "{error}");
}
