"""The methods that the T-Crowd paper and the reputation slides compare against.

Each finds labels, numbers or both, and `completion.complete` supplies the rest of an `Estimate`.
"""
