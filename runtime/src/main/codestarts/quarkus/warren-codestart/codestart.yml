name: warren-codestart
ref: warren
type: code
tags: extension-codestart
metadata:
  title: Warren
  description: Send a durable message with a delay, and test it without waiting.
