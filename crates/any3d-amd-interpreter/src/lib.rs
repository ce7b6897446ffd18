//! Runs AMD machine code on the CPU, for tests.

/// The memory that a kernel may touch.
pub trait AddressSpace: Sync {
    /// The allocation that holds this address, if any. Device addresses are host addresses.
    fn allocation(&self, address: u64) -> Option<std::ops::Range<u64>>;
}

/// Why a dispatch stopped.
#[derive(Debug)]
pub struct Fault(String);

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}

/// One virtual GPU's processor.
pub struct Interpreter(String);

impl Interpreter {
    /// Prepares to run `target`'s code, in an order that `seed` decides.
    pub fn new(target: &str, _seed: u64) -> Result<Self, Fault> {
        Ok(Self(target.to_owned()))
    }

    /// Runs the 64-byte AQL kernel dispatch packet at this address to completion.
    ///
    /// # Safety
    /// The packet and every allocation of `memory` must stay mapped during the call.
    #[allow(unsafe_code)]
    pub unsafe fn dispatch(&mut self, _packet: u64, _memory: &dyn AddressSpace) -> Result<(), Fault> {
        Err(Fault(format!("no instruction of {} is known", self.0)))
    }
}
