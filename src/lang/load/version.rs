//! Terraform's version constraints, whose `~>` and `!=` differ from those of other tools.

use std::cmp::Ordering;

struct Version<'a> {
    numbers: [u64; 3],
    /// How many of the numbers were written.
    written: usize,
    prerelease: Option<&'a str>,
}

impl<'a> Version<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim().trim_start_matches('v').split('+').next()?;
        let (release, prerelease) =
            text.split_once('-').map_or((text, None), |(release, rest)| (release, Some(rest)));
        let mut version = Self { numbers: [0; 3], written: 0, prerelease };
        for number in release.split('.') {
            *version.numbers.get_mut(version.written)? = number.parse().ok()?;
            version.written += 1;
        }
        Some(version)
    }

    fn meets(&self, condition: &str) -> Option<bool> {
        let (operator, bound) = condition.split_at(condition.find(char::is_alphanumeric)?);
        let bound = Version::parse(bound)?;
        let rank = |version: &Version| (version.numbers, version.prerelease.is_none());
        let order = rank(self).cmp(&rank(&bound)).then(self.prerelease.cmp(&bound.prerelease));
        Some(match operator.trim() {
            "" | "=" => order == Ordering::Equal,
            "!=" => order != Ordering::Equal,
            // A prerelease is only ever chosen by its exact version.
            _ if self.prerelease.is_some() && bound.prerelease.is_none() => false,
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            "~>" => {
                let mut fixed = self.numbers.iter().zip(bound.numbers).take(bound.written - 1);
                order.is_ge() && fixed.all(|(ours, theirs)| *ours == theirs)
            }
            _ => return None,
        })
    }
}

pub fn meets(version: &str, constraint: &str) -> bool {
    let mut conditions = constraint.split(',').filter(|condition| !condition.trim().is_empty());
    let version = Version::parse(version);
    conditions
        .all(|condition| version.as_ref().and_then(|ours| ours.meets(condition)) == Some(true))
}

#[cfg(test)]
mod tests {
    use super::meets;

    #[test]
    fn constraints_are_read_as_terraform_reads_them() {
        for constraint in ["5.1.2", "= v5.1.2", "~> 5.0", "~>5.1.0", "~> 4", ">= 5, < 6", "!= 5.1"]
        {
            assert!(meets("5.1.2", constraint), "{constraint}");
        }
        for constraint in ["5.1", "~> 5.0.0", "~> 4.0", "~> 5.2", "> 5.1.2", ">= 5, != 5.1.2", "x"]
        {
            assert!(!meets("5.1.2", constraint), "{constraint}");
        }
        assert!(meets("6.0.0-rc1", "6.0.0-rc1") && !meets("6.0.0-rc1", ">= 5"));
        assert!(!meets("", "1.0.0"));
    }
}
