//! Putting the parts of a triple in their places, as `-mtriple` does.

use super::{Arch, Environment, ObjectFormat, Os, Triple, Vendor};

const ARCH: usize = 0;
const VENDOR: usize = 1;
const OS: usize = 2;
const ENVIRONMENT: usize = 3;

impl Triple {
    /// Turns `amdgcn-amdhsa` into `amdgcn-unknown-amdhsa`, and so on.
    pub fn normalize(text: &[u8]) -> Triple {
        let mut parts = Parts::split(text);
        for place in ARCH..=ENVIRONMENT {
            parts.settle(place);
        }
        let Parts { mut words, settled } = parts;
        if settled == [true, false, false, true] && words[VENDOR] == b"none" && words[OS].is_empty()
        {
            words.swap(VENDOR, OS);
        }
        for word in words.iter_mut().filter(|word| word.is_empty()) {
            *word = b"unknown";
        }
        respell_windows(&mut words);
        let respelt = respell_environment(&words);
        if let Some(environment) = &respelt {
            words[ENVIRONMENT] = environment;
        }
        Triple::parse(&words.join(&b'-'))
    }
}

struct Parts<'a> {
    words: Vec<&'a [u8]>,
    /// The places that hold a word of their kind, which stays put from then on.
    settled: [bool; 4],
}

impl<'a> Parts<'a> {
    fn split(text: &'a [u8]) -> Self {
        let words: Vec<_> = text.split(|&byte| byte == b'-').collect();
        let fits = |place: usize| words.get(place).is_some_and(|word| belongs(word, place));
        Parts { settled: std::array::from_fn(fits), words }
    }

    fn next_free(&self, from: usize) -> usize {
        (from..4).find(|&place| !self.settled[place]).unwrap_or(from.max(4))
    }

    /// Moves the first loose word that suits `place` there.
    fn settle(&mut self, place: usize) {
        let suits = |&at: &usize| self.next_free(at) == at && belongs(self.words[at], place);
        let Some(mut at) = (0..self.words.len()).find(suits).filter(|_| !self.settled[place])
        else {
            return;
        };
        if at > place {
            let word = std::mem::take(&mut self.words[at]);
            self.insert(word, place);
        }
        while at < place {
            self.insert(b"", at);
            at = self.next_free(at + 1);
        }
        self.settled[place] = true;
    }

    /// Puts `word` at `place`, and pushes loose words to the right until a gap takes one.
    fn insert(&mut self, mut word: &'a [u8], mut place: usize) {
        loop {
            if place >= self.words.len() {
                self.words.resize(place + 1, b"");
            }
            word = std::mem::replace(&mut self.words[place], word);
            if word.is_empty() {
                return;
            }
            place = self.next_free(place + 1);
        }
    }
}

fn belongs(word: &[u8], place: usize) -> bool {
    match place {
        ARCH => Arch::parse(word) != Arch::Unknown,
        VENDOR => Vendor::parse(word) != Vendor::Unknown,
        OS => Os::parse(word) != Os::Unknown || windows_flavour(word).is_some(),
        _ => {
            Environment::parse(word) != Environment::Unknown || ObjectFormat::parse(word).is_some()
        }
    }
}

/// The environment that an old name for a kind of Windows stands for.
fn windows_flavour(os: &[u8]) -> Option<&'static [u8]> {
    if os.starts_with(b"mingw") {
        Some(b"gnu")
    } else {
        (os.starts_with(b"cygwin") || os.starts_with(b"msys")).then_some(b"cygnus")
    }
}

fn respell_windows(words: &mut Vec<&[u8]>) {
    let word = |place: usize| words.get(place).copied().unwrap_or_default();
    let flavour = windows_flavour(word(OS));
    if flavour.is_none() && Os::parse(word(OS)) != Os::Windows {
        return;
    }
    let written = word(ENVIRONMENT);
    let environment =
        flavour.or((Environment::parse(written) != Environment::Unknown).then_some(written));
    let format = ObjectFormat::parse(word(4)).or(ObjectFormat::parse(written));
    let format = format.filter(|&format| format != ObjectFormat::Coff).map(ObjectFormat::word);
    words.truncate(OS);
    words.push(b"windows");
    words.extend(environment.into_iter().chain(format));
    words.resize(words.len().max(4), b"msvc");
}

fn respell_environment(words: &[&[u8]]) -> Option<Vec<u8>> {
    let environment = *words.get(ENVIRONMENT)?;
    if Vendor::parse(words[VENDOR]) == Vendor::Suse && environment == b"gnueabi" {
        return Some(b"gnueabihf".to_vec());
    }
    Some([b"android", environment.strip_prefix(b"androideabi")?].concat())
}
