"""The engines that turn a case into outputs, and the exact comparison of those with R's."""
