// Records into the form's own file field, so that a recording is sent and checked like any upload.
document.addEventListener("alpine:init", () => Alpine.data("microphone", () => ({
  recorder: null,
  draft: null,
  seconds: 0,
  trouble: "",

  async record() {
    const LONGEST_SECONDS = 115;
    let stream;
    try {
      // The room and the microphone are part of the test, so the browser is not to clean them away.
      stream = await navigator.mediaDevices.getUserMedia({ audio: { noiseSuppression: false, echoCancellation: false } });
    } catch {
      this.trouble = isSecureContext
        ? "The microphone cannot be used. Check that there is one, and allow it for this site."
        : "A browser gives the microphone only to an https address, or to localhost. Upload a file instead.";
      return;
    }
    const recorder = new MediaRecorder(stream);
    const timer = setInterval(() => ++this.seconds >= LONGEST_SECONDS && recorder.stop(), 1000);
    recorder.ondataavailable = ({ data }) => {
      clearInterval(timer);
      for (const track of stream.getTracks()) track.stop();
      const files = new DataTransfer();
      files.items.add(new File([data], "Recorded in the browser", { type: data.type }));
      this.$refs.files.files = files.files;
      Object.assign(this, { recorder: null, draft: URL.createObjectURL(data) });
    };
    recorder.start();
    Object.assign(this, { recorder: { stop: () => recorder.stop() }, draft: null, seconds: 0, trouble: "" });
  },
})));
