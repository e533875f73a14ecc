# Modules and attributes that a version of Python or of a common package removed or brought, as module.attribute.
- names: imp asyncore asynchat smtpd pkgutil\.ImpImporter configparser\.SafeConfigParser ssl\.(wrap_socket|match_hostname) (FileFinder|zipimporter)\.find_module (Raw)?ConfigParser\.readfp
  history: Python 3.12 removed it
  advice: &newer_package Install a newer release of the package that uses it (and of pip and setuptools), or use an older Python.
- names: cgi cgitb crypt imghdr sndhdr pipes telnetlib audioop pyaudioop aifc nntplib uu xdrlib lib2to3
  history: Python 3.13 removed it
  advice: *newer_package
- names: ast\.(Num|Str|Bytes|NameConstant|Ellipsis) pkgutil\.(find|get)_loader
  history: Python 3.14 removed it
  advice: *newer_package
- names: collections\.(Mutable\w+|Mapping|Sequence|Set|Iterable|Iterator|Callable|Hashable|Sized) inspect\.(getargspec|formatargspec) asyncio\.coroutine time\.clock fractions\.gcd HTMLParser\.unescape platform\.(linux_distribution|dist)
  history: a newer Python (3.8 to 3.11) removed it
  advice: *newer_package
- names: ConfigParser urllib2 cPickle c?StringIO __builtin__ Queue urlparse
  history: only Python 2 has it
  advice: Install a release of the package for Python 3.
- names: tomllib zoneinfo graphlib importlib\.metadata typing\.(Self|Literal|Protocol|TypedDict|Annotated|TypeAlias|ParamSpec|TypeGuard|override|NotRequired) functools\.(cache|cached_property) enum\.StrEnum datetime\.UTC str\.remove(pre|suf)fix itertools\.(pairwise|batched)
  history: this Python is too old to have it
  advice: Use a newer Python, or an older release of the package.
- names: numpy\.(float|int|bool|object|complex|str|long|typeDict|asscalar)
  history: NumPy 1.24 removed it
  advice: Install a newer release of the package that uses it, or numpy<1.24.
- names: numpy\.(distutils\S*|float_|bool8|product|NaN|Inf|ComplexWarning|trapz|core\.\S+|lib\.function_base)
  history: NumPy 2 removed it (numpy.distutils is also absent from Python 3.12 on)
  advice: Install a newer release of the package that uses it, or numpy<2 on an older Python.
- names: numpy\.(_core\S*|dtypes|exceptions)
  history: the installed NumPy is older than the one that the package or its data was made with
  advice: Upgrade numpy.
- names: >-
    setuptools\.(command\.(test|easy_install|upload\w*|register|bdist_wininst)|Feature|extern\S*|dist\.check_test_suite|convert_path)
    pkg_resources\.(packaging|extern\S*) distutils\.(msvc9?compiler|version|command\.\w+) setuptools\._distutils\.\S+
  history: a newer setuptools removed it
  advice: Install a newer release of the package, or pin an older setuptools for its build (PIP_CONSTRAINT, or --no-build-isolation).
- names: pip\.(req|main|download|_internal\.\S+)
  history: this version of pip does not have it, or pip's installation is damaged
  advice: Reinstall pip (`python -m ensurepip --upgrade`), and update any tool that imports pip's internals.
- names: torch\.(_six|utils\.ffi) torchvision\.transforms\.functional_tensor
  history: a newer PyTorch or torchvision removed it
  advice: Update the package that uses it, or install the older PyTorch that it was written for.
- names: (jaxlib|jax\._src)\.\S+ ml_dtypes\.\w+ jax\.(linear_util|interpreters\.\S+|core\.\w+|config\S*)
  history: the installed versions of jax, jaxlib, ml_dtypes and the packages that use them do not match
  advice: Upgrade them together, or pin them all to one release.
- names: google\.protobuf\.(runtime_version|internal\.builder) MessageFactory\.GetPrototype
  history: the protobuf runtime is older or newer than the protoc that generated the code
  advice: Install the protobuf version that the generated code needs, or regenerate the code.
- names: lib\.(X509_V_FLAG_\w+|OpenSSL_add_all_algorithms|SSL_\w+)
  history: pyOpenSSL is older than the installed cryptography
  advice: Upgrade pyOpenSSL and cryptography together, in a virtual environment.
- names: >-
    triton\.\S+
    torch\.(_C|library|compiler|distributed|_dynamo|_inductor|utils\._pytree|amp|xpu|float8_\w+|uint(16|32|64)|get_default_device)(\.\w+)+
  history: the installed PyTorch or Triton is older or newer than the package that uses it expects
  advice: Install the PyTorch version that the package names, with the Triton that comes with it.
- names: tensorflow\.(contrib\S*|Session|placeholder|ConfigProto|GraphDef|get_variable|variable_scope|reset_default_graph|set_random_seed|app|gfile|logging|flags)
  history: TensorFlow 2 removed it
  advice: Update the code (tf.compat.v1 has most of these), or install TensorFlow 1.15 on Python 3.7.
- names: jax\.(tree_(map|multimap|leaves|flatten|unflatten)|random\.(KeyArray|PRNGKeyArray)|numpy\.DeviceArray|ShapedArray|abstract_arrays|xla|xla_computation|ops\.index\w*|experimental\.(maps|host_callback|optimizers|stax))
  history: a newer JAX removed it
  advice: Update the package that uses it, or pin jax and jaxlib to the older release that it was written for.
- names: >-
    markupsafe\.soft_unicode huggingface_hub\.(cached_download|HfFolder) PIL\.Image\.(ANTIALIAS|LINEAR) PIL\.PILLOW_VERSION
    scipy\.linalg\.tri[lu]? scipy\.misc\.im\w+ jinja2\.(escape|Markup|contextfilter) werkzeug\.urls\.url_\w+
  history: a newer release of that package removed it
  advice: Update the code that uses it, or pin the older release that it was written for.
- names: torch\.(float8_\w+|uint(16|32|64)|xpu|compile|get_default_device|inference_mode|library)
  history: the installed PyTorch is too old to have it
  advice: Upgrade PyTorch, or install an older release of the package that uses it.
- names: tkinter
  history: this Python is installed without it
  advice: Install python3-tk (python3-tkinter with dnf).
- names: typing_extensions\.\w+
  history: the installed typing-extensions is too old to have it
  advice: Upgrade typing-extensions, and see with `pip check` which package holds it back.
- names: enum\.IntFlag
  history: the backport enum34 hides Python's own module
  advice: Uninstall enum34.
- names: pip\._vendor\.\S+ importlib\._bootstrap\.SourceFileLoader _NamespacePath\.sort
  history: pip or setuptools does not fit this Python, as when the distribution's copy is used by another version
  advice: Install pip and setuptools for this Python with get-pip.py or `python -m ensurepip --upgrade`.
- names: distutils\.(sysconfig|log|spawn)
  history: Debian and Ubuntu ship most of distutils in a package of its own
  advice: Install python3-distutils (with the version of this Python in its name), or setuptools.
